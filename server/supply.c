/*
 * Only the original and portable views come from a package. All else is made from another entry,
 * which may in turn have to be made: a section from a plain copy, a plain copy from the zstd one,
 * the linked view from the portable one, and a member of a nested archive from that archive.
 */
#include "server/supply.h"

#include "base/cpu.h"
#include "base/log.h"
#include "indexer/digest.h"
#include "server/disk.h"
#include "server/federation/federation.h"
#include "server/flights.h"
#include "server/package_file.h"
#include "server/workers/file_jobs.h"
#include "server/workers/pool.h"

/* A flight outlives the request that started it, so it has copies of everything. */
struct order {
	struct server *server;
	struct origin origin;
	struct variant variant; /* points to the two below */
	struct layout layout;
	char *section;
	struct store_key key;
	enum encoding encoding;
	enum admission admission;
	struct flight *flight;
};

static struct variant variant_in_effect(const struct origin *origin, const struct variant *variant)
{
	struct variant effective = *variant;

	effective.view = view_in_effect(variant->view, &origin->elf.identity);
	if (effective.view != VIEW_LINKED)
		effective.layout = NULL;
	return effective;
}

struct store_key supply_key(const struct origin *origin, const struct variant *variant)
{
	struct variant effective = variant_in_effect(origin, variant);

	return store_key_of(&origin->member, &effective);
}

bool supply_has_spare_room(struct server *server, uint64_t size, enum admission admission)
{
	uint64_t percent = server->options->min_free_percent;

	return (!percent || 100 * disk_free_ratio(server->store_dir.text) >= (double)percent) &&
	       store_has_room(server->store, size, admission);
}

static bool on_worker_message(void *context, struct channel *channel, struct message *message,
			      struct error *err)
{
	struct order *order = context;
	struct server *server = order->server;
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	struct store_key key;

	if (!message_head(message, &key, sizeof key, err))
		return false;
	if (message->type == ASK_WANTED) {
		/* Neighbours get only a processor that no request needs. */
		uint8_t wanted = pool_load(server->pools[LANE_FILES]) <= cpu_count() &&
				 supply_has_spare_room(server, key.content.size / 4, ADMIT_LIKELY);

		return channel_send(channel, ANSWER, BYTES_OF(wanted), NO_BYTES, -1, err);
	}
	if (!stored_init(&entry, TAKE_FD(message->fd), &key, err))
		return false;

	bool is_target = memcmp(&key, &order->key, sizeof key) == 0;
	store_admit(server->store, &key, &entry, is_target ? order->admission : ADMIT_LIKELY);
	if (is_target)
		flight_deliver(order->flight, &entry);
	return true;
}

static bool run_job(struct order *order, job_handler *handler, struct bytes head, struct bytes body,
		    int fd, struct error *err)
{
	struct job job = { .handler = handler,
			   .head = head,
			   .body = body,
			   .fd = fd,
			   .on_message = on_worker_message,
			   .context = order };

	return pool_run(order->server->pools[LANE_FILES], &job, err);
}

static bool derive(struct order *order, enum derivation how, const struct variant *from,
		   enum supply_need need, struct error *err)
{
	SCOPED(stored_fini) struct stored source = STORED_NONE;
	struct derive_job job = {
		.how = how,
		.source = supply_key(&order->origin, from),
		.result = order->key,
		.base = order->layout.base,
	};
	struct bytes body = how == DERIVE_SECTION ? BYTES(order->section, strlen(order->section))
						  : array_bytes(&order->layout.sections);

	return supply_get(order->server, &order->origin, from, need, true, &source, err) &&
	       run_job(order, run_derive_job, BYTES_OF(job), body, source.fd, err);
}

static bool open_original(struct server *server, const struct origin *origin, struct stored *holder,
			  struct region *container, struct error *err)
{
	if (!supply_get(server, origin, &(struct variant){ .view = VIEW_ORIGINAL }, NEED_PLAIN,
			true, holder, err))
		return false;
	*container = stored_body(holder);
	return true;
}

/* A member with the key of an archive around it would wait for its own flight. */
static bool find_parent(struct server *server, const struct origin *origin, struct origin *parent,
			struct error *err)
{
	if (!index_find_parent(server->index, origin, parent, err))
		return false;
	for (struct origin outer = *parent, inner;
	     !content_equal(outer.member.content, origin->member.content);) {
		if (!outer.member.parent)
			return true;
		inner = outer;
		if (!index_find_parent(server->index, &inner, &outer, err))
			return false;
	}
	return fail(err, ERR_BAD_INPUT, "the archive holds itself");
}

/* Opens the archive that holds the member, or the file by itself that it is. */
static bool open_container(struct order *order, struct stored *holder, struct region *container,
			   struct error *err)
{
	struct server *server = order->server;
	const struct origin *origin = &order->origin;
	struct store_key original =
		store_key_of(&origin->member, &(struct variant){ VIEW_ORIGINAL });
	struct origin parent;

	if (origin_is_upstream(origin)) {
		if (order->variant.view != VIEW_ORIGINAL &&
		    store_contains(server->store, &original, ENCODING_ZSTD))
			return open_original(server, origin, holder, container, err);
		if (!federation_open(server, origin, container, err))
			return false;
	} else if (origin->member.parent) {
		return find_parent(server, origin, &parent, err) &&
		       open_original(server, &parent, holder, container, err);
	} else if (!package_file_open(server, LANE_FILES, origin->path.text, origin->stamp,
				      container, err)) {
		return false;
	}
	holder->fd = container->fd;
	return true;
}

static bool stands_alone(const struct origin *origin)
{
	return origin->loose || origin_is_upstream(origin);
}

static bool list_missing_neighbours(struct order *order, struct extraction_array *missing,
				    struct error *err)
{
	if (stands_alone(&order->origin) || !order->origin.elf.identity.build_id.size)
		return true;
	if (!index_list_neighbours(order->server->index, &order->origin, missing, err))
		return false;

	struct extraction *neighbours = missing->items;
	size_t kept = 0;
	for (size_t i = 0; i < missing->count; i++) {
		/* Who asks for one original, to check it, is likely to ask for the next. */
		if (order->variant.view == VIEW_ORIGINAL &&
		    order->origin.elf.identity.portable_differs)
			neighbours[i].view = VIEW_ORIGINAL;

		struct store_key key = extraction_key(&neighbours[i]);
		if (kept < order->server->options->prefetch &&
		    !store_contains(order->server->store, &key, ENCODING_ZSTD))
			neighbours[kept++] = neighbours[i];
	}
	missing->count = kept;
	return true;
}

static bool extract(struct order *order, struct error *err)
{
	SCOPED(stored_fini) struct stored holder = STORED_NONE;
	AUTO_ARRAY struct extraction_array neighbours = { 0 };
	const struct origin *origin = &order->origin;
	struct region container;

	metrics_add(&order->server->metrics, 1, "relinfod_extractions_total");
	if (open_container(order, &holder, &container, err) &&
	    list_missing_neighbours(order, &neighbours, err)) {
		struct extract_job job = {
			.size = container.size,
			.loose = stands_alone(origin),
			.threads = cpu_count(),
			.target = { origin->member, order->variant.view },
		};

		if (run_job(order, run_extract_job, BYTES_OF(job), array_bytes(&neighbours),
			    container.fd, err))
			return true;
	}
	/* Whatever a worker made of a package being overwritten, the next scan mends it. */
	if (origin_is_upstream(origin))
		err->kind = err->kind == ERR_CONFLICT ? ERR_BUSY : err->kind;
	else if (err->kind == ERR_CONFLICT || !stamp_is_current(origin->stamp, origin->path.text))
		error_set(err, ERR_BUSY, "the package has changed since it was scanned");
	return fail_within(err, "%s", origin->name.text);
}

static bool fill_order(struct flight *flight, void *context, struct error *err)
{
	SCOPED(stored_fini) struct stored ready = STORED_NONE;
	struct order *order = context;
	struct variant from = order->variant;

	order->flight = flight;
	/* An identical flight may have ended since the requester looked. */
	if (store_open(order->server->store, &order->key, order->encoding, true, &ready, NULL,
		       err)) {
		flight_deliver(flight, &ready);
		return true;
	}
	if (order->encoding != extraction_encoding(&order->origin.member))
		return derive(order, DERIVE_PLAIN_COPY, &from, NEED_ZSTD_OR_PLAIN, err);
	if (TAKE(from.section))
		return derive(order, DERIVE_SECTION, &from, NEED_PLAIN, err);
	if (from.view == VIEW_LINKED)
		return derive(order, DERIVE_LINKED, &(struct variant){ .view = VIEW_PORTABLE },
			      NEED_ZSTD_OR_PLAIN, err);
	return extract(order, err);
}

static void order_free(void *context)
{
	struct order *order = context;

	layout_fini(&order->layout);
	free(order->section);
	free(order);
}

/* With no `out` nobody waits, and the result is only worth having if there is room to spare. */
static bool place_order(struct server *server, const struct origin *origin,
			const struct variant *variant, enum encoding encoding, struct stored *out,
			struct error *err)
{
	struct order *order = malloc(sizeof *order);

	if (!order)
		return fail_no_memory(err);
	*order = (struct order){
		.server = server,
		.origin = *origin,
		.variant = variant_in_effect(origin, variant),
		.section = variant->section ? strdup(variant->section) : NULL,
		.key = supply_key(origin, variant),
		.encoding = encoding,
		.admission = out ? ADMIT_REQUESTED : ADMIT_SCANNED,
	};

	const struct layout *layout = order->variant.layout;
	if (layout) {
		order->layout.base = layout->base;
		array_append_bytes(&order->layout.sections, array_bytes(&layout->sections));
	}
	order->variant.layout = &order->layout;
	order->variant.section = order->section;
	if (order->layout.sections.failed || (variant->section && !order->section)) {
		order_free(order);
		return fail_no_memory(err);
	}
	return flights_join(
		server->flights,
		&(struct flight_plan){ order->key, encoding, fill_order, order, order_free }, out,
		err);
}

static void consider_plain_copy(struct server *server, const struct origin *origin,
				const struct variant *variant, const struct stored *packed)
{
	struct error err;

	if (!pool_has_waiters(server->pools[LANE_FILES]) &&
	    supply_has_spare_room(server, packed->plain_size, ADMIT_SCANNED) &&
	    !place_order(server, origin, variant, ENCODING_PLAIN, NULL, &err))
		log_line(LOG_DEBUG, "no plain copy of %s: %s", origin->name.text, err.message);
}

bool supply_get(struct server *server, const struct origin *origin, const struct variant *variant,
		enum supply_need need, bool may_block, struct stored *out, struct error *err)
{
	enum encoding first = need == NEED_ZSTD_OR_PLAIN ? ENCODING_ZSTD : ENCODING_PLAIN;
	enum encoding second = first == ENCODING_ZSTD ? ENCODING_PLAIN : ENCODING_ZSTD;
	struct store_key key = supply_key(origin, variant);
	unsigned uses = 0;

	if (store_open(server->store, &key, first, may_block, out, NULL, err) ||
	    (err->kind == ERR_NOT_FOUND && need != NEED_PLAIN &&
	     store_open(server->store, &key, second, may_block, out, &uses, err))) {
		metrics_add(&server->metrics, 1, "relinfod_store_requests_total{result=\"hit\"}");
		if (need == NEED_PLAIN_OR_ZSTD && uses > 1)
			consider_plain_copy(server, origin, variant, out);
		return true;
	}
	if (!may_block)
		return fail(err, ERR_WOULD_BLOCK, "the file must be prepared first");
	metrics_add(&server->metrics, 1, "relinfod_store_requests_total{result=\"miss\"}");
	return place_order(server, origin, variant,
			   need == NEED_PLAIN ? ENCODING_PLAIN
					      : extraction_encoding(&origin->member),
			   out, err);
}
