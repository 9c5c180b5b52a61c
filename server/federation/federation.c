#include "server/federation/federation.h"

#include <elfutils/debuginfod.h>

#include "base/log.h"
#include "indexer/digest.h"
#include "server/federation/fetch.h"
#include "server/federation/search.h"

struct federation {
	struct upstreams upstreams;
	struct relay_mark mark;
	struct fetcher *fetcher;
};

DEFINE_AUTO_FREE(struct federation, federation_free)

bool federation_new(struct server *server, struct federation **out, struct error *err)
{
	AUTO(federation_free) struct federation *federation = calloc(1, sizeof *federation);
	const char *urls = getenv(DEBUGINFOD_URLS_ENV_VAR);

	*out = NULL;
	if (!federation)
		return fail_no_memory(err);
	if (!upstreams_init(&federation->upstreams, urls ? urls : "", err))
		return false;
	transfer_remove_leftovers(server);
	if (!upstreams_count(&federation->upstreams))
		return true;
	if (!fetcher_new(server, &federation->upstreams, &federation->fetcher, err))
		return false;
	federation->mark = relay_mark_new();
	/* Not the URLs themselves, which may hold passwords. */
	log_line(LOG_INFO, "upstream servers in DEBUGINFOD_URLS: %zu",
		 upstreams_count(&federation->upstreams));
	*out = TAKE(federation);
	return true;
}

void federation_free(struct federation *federation)
{
	if (!federation)
		return;
	fetcher_free(federation->fetcher);
	upstreams_fini(&federation->upstreams);
	free(federation);
}

static enum relay_verdict prepare_relay(const struct server *server, const struct request *asker,
					struct relay *relay)
{
	struct address_text client = asker ? request_client(asker) : (struct address_text){ "" };
	struct relay_source source = { .client = client.text };

	if (asker) {
		source.user_agent = request_header(asker, MHD_HTTP_HEADER_USER_AGENT);
		source.forwarded_for = request_header(asker, "X-Forwarded-For");
	}
	return relay_init(relay, &source, &server->federation->mark,
			  server->options->forwarded_ttl_limit);
}

bool federation_is_loop(const struct request *request)
{
	struct relay relay;

	return request->server->federation &&
	       prepare_relay(request->server, request, &relay) == RELAY_LOOP;
}

static bool find(struct server *server, const struct request *asker, const struct remote_name *name,
		 bool may_block, struct origin *origin, struct error *err)
{
	struct relay relay;

	if (!server->federation)
		return fail(err, ERR_NOT_FOUND, "there is no upstream server");

	enum relay_verdict verdict = prepare_relay(server, asker, &relay);
	if (verdict == RELAY_LOOP)
		return fail(err, ERR_NOT_FOUND, "the request has been through this server before");
	if (remote_file_recall(server, name, origin, err))
		return true;
	if (verdict == RELAY_TOO_FAR)
		return fail(err, ERR_NOT_FOUND,
			    "--forwarded-ttl-limit keeps the request from being passed on");
	if (!may_block)
		return fail(err, ERR_WOULD_BLOCK, "upstream must be asked");
	return fetcher_get(server->federation->fetcher, name, &relay, origin, NULL, err);
}

bool federation_find(struct server *server, const struct request *asker, const struct build_id *id,
		     enum role role, bool may_block, struct origin *origin, struct error *err)
{
	struct remote_name name = { role == ROLE_DEBUGINFO ? REMOTE_DEBUGINFO : REMOTE_EXECUTABLE,
				    *id };

	return find(server, asker, &name, may_block, origin, err);
}

bool federation_find_source(const struct request *request, const struct build_id *id,
			    const char *path, struct origin *origin, struct error *err)
{
	struct remote_name name = { REMOTE_SOURCE, *id };

	if (*path != '/' || !path_format(&name.source, err, "%s", path))
		return fail(err, ERR_NOT_FOUND, "no upstream server can be asked for such a path");
	return find(request->server, request, &name, request->may_block, origin, err);
}

bool federation_open(struct server *server, const struct origin *origin, struct region *contents,
		     struct error *err)
{
	struct remote_name name = remote_name_of(origin);
	struct origin fresh;
	struct relay relay;

	if (prepare_relay(server, NULL, &relay) != RELAY_ALLOWED)
		return fail(err, ERR_NOT_FOUND, "--forwarded-ttl-limit allows no hop");
	if (!fetcher_get(server->federation->fetcher, &name, &relay, &fresh, contents, err))
		return false;
	if (content_equal(fresh.member.content, origin->member.content))
		return true;
	fd_close(&contents->fd);
	return fail(err, ERR_CONFLICT, "upstream has other bytes for it now");
}

bool federation_search(const struct request *request, const char *key, const char *value,
		       cJSON *results)
{
	struct server *server = request->server;
	struct relay relay;

	if (!server->federation)
		return true;

	enum relay_verdict verdict = prepare_relay(server, request, &relay);
	if (verdict != RELAY_ALLOWED)
		return verdict == RELAY_LOOP;
	return search_upstreams(server, &server->federation->upstreams, &relay, key, value,
				results);
}
