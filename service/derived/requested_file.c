/* An entry holds the contents, then the dependencies, and then a struct footer. */
#include "service/derived/requested_file.h"

#include "service/derived/dependencies.h"
#include "service/files/derived_keys.h"
#include "service/lookup/catalog_server.h"
#include "service/lookup/fatal_questions.h"
#include "worker/jobs/requested_file_job.h"

/* What a job was told of the kernel that it asked to build on. */
struct base_record {
	struct build_id id;       /* empty if it asked for none */
	struct store_key version; /* zero if that file cannot be made */
};

struct footer {
	struct store_key version;
	uint64_t dependency_count;
	struct base_record base;
	struct derived_note note;
};

/* The work outlives the client that started it, so it has copies. */
struct order {
	const struct query_runner *runner;
	struct requested_file_query query;
	bool is_base;
	struct store_key key;
};

struct making {
	const struct order *order;
	struct catalog_server catalog;
	struct dependency_array dependencies;
	struct base_record base_record;
	bool base_is_settled;
	struct requested_file base;
	struct error base_error; /* if `base` has no entry */
};

static bool get(struct order order, struct requested_file *out, struct error *err);

static void making_fini(struct making *making)
{
	catalog_server_fini(&making->catalog);
	array_fini(&making->dependencies);
	requested_file_fini(&making->base);
}

static bool get_base(const struct order *order, const struct build_id *kernel,
		     struct requested_file *base, struct error *err)
{
	return get((struct order){ order->runner, { order->query.kind, *kernel }, .is_base = true },
		   base, err);
}

/* The first answer is a refusal, so that no worker is held while another makes the base. */
static bool answer_base(struct making *making, struct channel *channel,
			const struct message *message, struct error *err)
{
	struct build_id asked;

	if (!message_head(message, &asked, sizeof asked, err))
		return false;
	if (making->order->is_base || !asked.size || asked.size > BUILD_ID_MAX ||
	    (making->base_is_settled && !build_id_equal(&asked, &making->base_record.id)))
		return fail(err, ERR_BUSY, "the kernel that it builds on has changed");
	making->base_record.id = asked;
	if (!making->base_is_settled)
		error_set(&making->base_error, ERR_BUSY, "its kernel's must be made first");
	if (making->base.entry.fd < 0)
		return channel_send_error(channel, ANSWER_FAILED, &making->base_error, NO_BYTES,
					  err);

	struct base_answer answer = { making->base.entry.body_size, making->base.note };
	return channel_send(channel, ANSWER, BYTES_OF(answer), NO_BYTES, making->base.entry.fd,
			    err);
}

static bool on_message(void *context, struct channel *channel, struct message *message,
		       struct error *err)
{
	struct making *making = context;

	if (message->type == ASK_BASE)
		return answer_base(making, channel, message, err);
	return dependencies_note(making->catalog.locator->index, message, &making->dependencies,
				 err) &&
	       catalog_server_answer(&making->catalog, channel, message, err);
}

/* Returns whether the job has asked for a base that it did not get. */
static bool await_base(struct making *making)
{
	if (!making->base_record.id.size || making->base_is_settled)
		return false;
	if (get_base(making->order, &making->base_record.id, &making->base, &making->base_error))
		making->base_record.version = making->base.version;
	return making->base_is_settled = true;
}

static bool run_job(struct making *making, struct buffer *result, struct error *err)
{
	const struct order *order = making->order;
	const struct requested_file_query *query = &order->query;
	struct requested_file_job head = { query->kind, order->is_base,
					   order->runner->files->no_indexes, query->id,
					   query->kernel };
	struct job job = {
		.handler = run_requested_file_job,
		.head = BYTES_OF(head),
		.fd = -1,
		.affinity = hash_text(0, build_id_format(&query->id).text),
		.on_message = on_message,
		.context = making,
		.result = result,
		.dropping = DROP_EARLY,
	};
	struct build_id_text id = build_id_format(&query->id);
	struct question_run question = { CODE_REFERENCE(job.handler), BYTES_OF(order->key),
					 id.text };
	bool done;

	do {
		making->dependencies.count = 0;
		done = fatal_questions_guard(order->runner->failures, order->runner->files->metrics,
					     &question, order->runner->pool, &job, err);
	} while (catalog_server_await(&making->catalog) || await_base(making));
	if (making->catalog.unfetched.kind != ERR_NONE)
		return fail_with(err, &making->catalog.unfetched);
	return done && (result->size >= sizeof(struct derived_note) ||
			fail(err, ERR_CRASHED, "the worker gave no file"));
}

static bool make_entry(const struct order *order, struct stored *entry, struct error *err)
{
	const struct file_cache *files = order->runner->files;
	SCOPED(making_fini)
	struct making making = { order,
				 { order->runner->locator, files, .defers = true },
				 .base = REQUESTED_FILE_NONE };
	AUTO_BUFFER struct buffer body = { 0 };
	struct footer footer;

	metrics_add(files->metrics, 1, "relinfod_derivations_total{kind=\"%s\"}",
		    derived_formats[order->query.kind].name);
	if (!run_job(&making, &body, err))
		return false;
	memset(&footer, 0, sizeof footer);
	memcpy(&footer.note, body.data + body.size - sizeof footer.note, sizeof footer.note);
	buffer_truncate(&body, body.size - sizeof footer.note);
	footer.version = store_key_derive((struct store_key){ .content.size = body.size },
					  buffer_bytes(&body));
	footer.dependency_count = making.dependencies.count;
	footer.base = making.base_record;
	buffer_append(&body, making.dependencies.items, array_bytes(&making.dependencies).size);
	buffer_append(&body, &footer, sizeof footer);
	return buffer_check(&body, err) &&
	       stored_from_bytes(entry, buffer_bytes(&body), &order->key,
				 &files->origins->workers->config.workspace.scratch, err);
}

/* Sets *size to that of the contents. */
static bool read_footer(const struct stored *entry, struct footer *footer, uint64_t *size,
			struct error *err)
{
	uint64_t rest = entry->body_size - sizeof *footer;

	if (!region_read(stored_body(entry), rest, footer, sizeof *footer, err))
		return false;
	if (footer->dependency_count > rest / sizeof(struct dependency))
		return fail(err, ERR_BAD_INPUT, "a stored file is truncated");
	derived_note_sanitize(&footer->note);
	footer->base.id.size %= BUILD_ID_MAX + 1;
	*size = rest - footer->dependency_count * sizeof(struct dependency);
	return true;
}

static bool has_same_base(const struct order *order, const struct base_record *then, bool *same,
			  struct error *err)
{
	SCOPED(requested_file_fini) struct requested_file base = REQUESTED_FILE_NONE;

	if (!get_base(order, &then->id, &base, err) && error_is_transient(err))
		return false;
	*same = store_key_equal(&base.version, &then->version);
	return true;
}

static bool is_current(const struct order *order, const struct stored *entry, bool *yes,
		       struct error *err)
{
	AUTO_ARRAY struct dependency_array dependencies = { 0 };
	struct footer footer;
	uint64_t size;

	if (!read_footer(entry, &footer, &size, err))
		return false;

	void *room = array_extend(&dependencies, (size_t)footer.dependency_count);
	if (!array_check(&dependencies, err) ||
	    !region_read(stored_body(entry), size, room, array_bytes(&dependencies).size, err) ||
	    !dependencies_check(order->runner->locator->index, &dependencies, yes, err))
		return false;
	/* A base has none of its own, so two files never wait for each other. */
	return !*yes || !footer.base.id.size || order->is_base ||
	       has_same_base(order, &footer.base, yes, err);
}

static bool open_or_make(struct shared_work *work, void *context, struct error *err)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	const struct order *order = context;
	struct store *store = order->runner->files->store;
	bool current = false;

	if (store_open(store, &order->key, ENCODING_PLAIN, true, &entry, NULL, err) &&
	    !is_current(order, &entry, &current, err))
		return false;
	if (!current) {
		stored_fini(&entry);
		store_remove(store, &order->key, ENCODING_PLAIN);
		if (!make_entry(order, &entry, err))
			return false;
		store_admit(store, &order->key, &entry, ADMIT_REQUESTED);
	}
	shared_work_deliver(work, &entry);
	return true;
}

static bool find_key(struct order *order, struct located_file *source, struct error *err)
{
	const struct requested_file_query *query = &order->query;
	struct file_pair pair;

	if (!locate_pair(order->runner->locator, &query->id, &pair, err))
		return false;
	*source = pair.files[pair.has[ROLE_DEBUGINFO] ? ROLE_DEBUGINFO : ROLE_EXECUTABLE];

	bool is_kernel = file_pair_facts(&pair).identity.kind == KIND_KERNEL;
	if (order->is_base && !is_kernel)
		return fail(err, ERR_BAD_REQUEST, "%s is not a kernel",
			    build_id_format(&query->id).text);
	order->is_base = is_kernel;

	struct store_key inputs =
		store_key_derive(file_cache_key(source, &(struct variant){ VIEW_ORIGINAL }),
				 BYTES(query->kernel.data, is_kernel ? 0 : query->kernel.size));
	order->key = derived_key(query->kind, inputs,
				 sizeof(struct footer) << 16 | sizeof(struct dependency),
				 &order->runner->files->origins->workers->config);
	return true;
}

static bool get(struct order order, struct requested_file *out, struct error *err)
{
	AUTO_FREE struct order *copy = malloc(sizeof *copy);
	struct footer footer;
	uint64_t size;

	if (!copy)
		return fail_no_memory(err);
	if (!find_key(&order, &out->source, err))
		return false;
	*copy = order;

	struct work_plan plan = { order.key, ENCODING_PLAIN, open_or_make, TAKE(copy), free };
	if (!single_flight_join(order.runner->files->work, &plan, &out->entry, err))
		return false;
	if (!read_footer(&out->entry, &footer, &size, err)) {
		stored_fini(&out->entry);
		return false;
	}
	out->entry.body_size = out->entry.plain_size = size;
	out->version = footer.version;
	out->note = footer.note;
	return true;
}

bool requested_file_get(const struct query_runner *runner, const struct requested_file_query *query,
			struct requested_file *out, struct error *err)
{
	return get((struct order){ runner, *query }, out, err);
}
