#include "service/upstream/federation.h"

#include "base/log.h"
#include "indexer/digest.h"
#include "service/upstream/fetch.h"
#include "service/upstream/metadata_search.h"

struct federation {
	struct upstream_context context;
	struct upstream_array upstreams;
	struct relay_mark mark;
	struct upstream_fetcher fetcher;
};

DEFINE_AUTO_FREE(struct federation, federation_free)

/* Version 0.1.0 downloaded into this folder, and left files there if it was killed. */
static void remove_old_caches(struct store *store)
{
	struct error ignored;
	struct path folder;

	if (path_format(&folder, &ignored, "%s/upstream", store_dir(store)))
		file_remove_tree(folder.text);
}

bool federation_new(struct upstream_context context, struct federation **out, struct error *err)
{
	AUTO(federation_free) struct federation *federation = calloc(1, sizeof *federation);

	*out = NULL;
	if (!federation)
		return fail_no_memory(err);
	federation->context = context;
	federation->context.client = client_config_from_environment(context.config->timeout);
	if (!upstreams_init(&federation->upstreams, context.config->urls ?: "", err))
		return false;
	remove_old_caches(context.store);
	if (!federation->upstreams.count)
		return true;
	federation->fetcher =
		(struct upstream_fetcher){ &federation->context, &federation->upstreams,
					   PTHREAD_MUTEX_INITIALIZER };
	federation->mark = relay_mark_new();
	/* Not the URLs themselves, which may hold passwords. */
	log_line(LOG_INFO, "upstream servers: %zu", federation->upstreams.count);
	*out = TAKE(federation);
	return true;
}

void federation_free(struct federation *federation)
{
	if (federation)
		upstreams_fini(&federation->upstreams);
	free(federation);
}

static enum relay_verdict prepare_relay(const struct federation *federation,
					const struct relay_source *asker, struct relay *relay)
{
	return relay_init(relay, asker ?: &(struct relay_source){ 0 }, &federation->mark,
			  federation->context.config->hop_limit);
}

bool federation_refuse_loop(const struct federation *federation, const struct relay_source *asker,
			    struct error *err)
{
	struct relay relay;

	return !federation || prepare_relay(federation, asker, &relay) != RELAY_LOOP ||
	       fail(err, ERR_NOT_FOUND, "the request has been through this server before");
}

bool federation_find(struct federation *federation, const struct relay_source *asker,
		     const struct remote_name *name, bool may_block, struct located_file *found,
		     struct error *err)
{
	struct relay relay;

	if (!federation)
		return fail(err, ERR_NOT_FOUND, "there is no upstream server");
	if (remote_file_recall(&federation->context, name, may_block, found, err))
		return true;
	if (err->kind == ERR_WOULD_BLOCK)
		return false;
	if (prepare_relay(federation, asker, &relay) != RELAY_ALLOWED)
		return fail(err, ERR_NOT_FOUND,
			    "--forwarded-ttl-limit keeps the request from being passed on");
	if (!may_block)
		return fail(err, ERR_WOULD_BLOCK, "upstream must be asked");
	return upstream_fetcher_get(&federation->fetcher, name, &relay, found, NULL, err);
}

bool federation_has(const struct federation *federation, const struct remote_name *name)
{
	struct located_file found;
	struct error ignored;

	return federation && remote_file_recall(&federation->context, name, true, &found, &ignored);
}

bool federation_open(struct federation *federation, const struct origin *origin,
		     struct region *contents, struct error *err)
{
	struct located_file fresh;
	struct relay relay;

	if (prepare_relay(federation, NULL, &relay) != RELAY_ALLOWED)
		return fail(err, ERR_NOT_FOUND, "--forwarded-ttl-limit allows no hop");
	if (!upstream_fetcher_get(&federation->fetcher, &origin->upstream.name, &relay, &fresh,
				  contents, err))
		return false;
	if (content_equal(fresh.member.content, origin->upstream.content))
		return true;
	fd_close(&contents->fd);
	return fail(err, ERR_BUSY, "upstream has other bytes for it now");
}

bool federation_search(struct federation *federation, const struct relay_source *asker,
		       const char *key, const char *value, cJSON *results)
{
	struct relay relay;

	return !federation || (prepare_relay(federation, asker, &relay) == RELAY_ALLOWED &&
			       search_upstreams(&federation->context, &federation->upstreams,
						&relay, key, value, results));
}

void federation_inquire(struct federation *federation, const struct relay_source *asker,
			struct inquiry *inquiry)
{
	struct relay relay;

	*inquiry = (struct inquiry){ 0 };
	if (federation)
		inquiry_init(inquiry, &federation->fetcher, &relay,
			     prepare_relay(federation, asker, &relay));
}
