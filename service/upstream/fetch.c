#include "service/upstream/fetch.h"

#include <fcntl.h>
#include <poll.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/requester.h"
#include "base/text.h"
#include "service/upstream/api_call.h"

enum {
	/*
	 * A server may be silent because it is unpacking a kernel. So after the askers have given
	 * up, a fetch goes on for this long, if no other needs its worker, for those who ask later.
	 */
	OVERTIME_SECONDS = 90,
	/* A download that the store refused stays this long, for its askers to be served from. */
	LINGER_MS = 3000,
};

struct fetch {
	struct upstream_fetcher *fetcher;
	struct remote_name name;
	struct store_key key;
	struct relay relay;
	double expected_until; /* no deadline is earlier */
	/* The outcome, which is the fetch's own until it has `ended`. */
	struct transfer download;
	struct located_file located;
	struct error error;

	pthread_cond_t changed;
	double deadline; /* when the askers give up */
	bool ended, lingers;
	unsigned holders;
	LIST_ENTRY(fetch) link;
};

static double deadline_in(double earliest, uint64_t seconds)
{
	double deadline = clock_now() + (double)seconds;

	return deadline > earliest ? deadline : earliest;
}

static void allow_seconds(struct fetch *fetch, uint64_t seconds)
{
	LOCK_SCOPE(&fetch->fetcher->lock);

	fetch->deadline = deadline_in(fetch->expected_until, seconds);
	pthread_cond_broadcast(&fetch->changed);
}

static bool go_on(void *context, bool advanced)
{
	struct fetch *fetch = context;
	const struct upstream_context *upstream = fetch->fetcher->upstream;
	double overtime =
		pool_has_waiters(upstream->workers->lanes[LANE_UPSTREAM]) ? 0 : OVERTIME_SECONDS;

	if (advanced)
		allow_seconds(fetch, upstream->config->timeout);

	LOCK_SCOPE(&fetch->fetcher->lock);
	return clock_now() < fetch->deadline + overtime;
}

/* The servers that are still worth asking. */
struct server_list {
	ARRAY_FIELDS(struct upstream *);
};

static bool download_from(struct fetch *fetch, struct upstream *const *servers, size_t count,
			  bool force_original, struct error *err)
{
	const struct upstream_context *upstream = fetch->fetcher->upstream;
	AUTO_BUFFER struct buffer urls = { 0 };

	for (size_t i = 0; i < count; i++)
		upstream_append_file_url(servers[i], &fetch->name, force_original, &urls);

	struct transfer_request request = {
		.urls = buffer_bytes(&urls),
		.relay = &fetch->relay,
		.size_limit = upstream->workers->config.workspace.limits.member_size,
		.go_on = go_on,
		.context = fetch,
	};
	return buffer_check(&urls, err) && transfer_run(upstream, &request, &fetch->download, err);
}

static bool is_relocated(const struct transfer *download)
{
	struct path view = download_header(&download->headers, "X-DEBUGINFOD-RELINFOD-VIEW");

	return *view.text && !text_equal(view.text, view_name(VIEW_ORIGINAL));
}

/* Our views are made from the original. A relinfod shows itself by sending something else. */
static bool ensure_original(struct fetch *fetch, struct upstream *sender, struct error *err)
{
	if (!is_relocated(&fetch->download))
		return true;
	allow_seconds(fetch, fetch->fetcher->upstream->config->timeout);
	if (!download_from(fetch, &sender, 1, true, err) ||
	    (is_relocated(&fetch->download) && !fail(err, ERR_BUSY, "it is relocated too"))) {
		err->kind = ERR_BUSY;
		return fail_within(err,
				   "upstream sent a relocated file, and then not its /original");
	}
	sender->has_views = true;
	return true;
}

static bool adopt(struct fetch *fetch, bool *is_stored, struct error *err)
{
	const struct upstream_context *upstream = fetch->fetcher->upstream;

	allow_seconds(fetch, upstream->workers->config.job_time);
	if (remote_file_adopt(upstream, &fetch->name, &fetch->download, &fetch->located, is_stored,
			      err))
		return true;
	if (err->kind != ERR_BAD_INPUT)
		return false;
	/* Not a miss, which clients would remember: a proxy's error page looks like this too. */
	error_prefix(err, "refused what upstream sent for build id %s",
		     build_id_format(&fetch->name.id).text);
	log_line(LOG_WARNING, "%s", err->message);
	err->kind = ERR_BUSY;
	return false;
}

/* A server that wins, and then breaks off or sends the wrong file, must not hide the others. */
static bool ask_all(struct fetch *fetch, bool *is_stored, struct error *err)
{
	AUTO_ARRAY struct server_list servers = { 0 };
	struct error failure = { ERR_NONE };

	ARRAY_FOREACH(server, fetch->fetcher->upstreams) {
		/* Only of a relinfod do we know that it would answer a probe if it were well. */
		if (server->is_stalled && server->api == API_PRESENT) {
			api_probe_if_due(fetch->fetcher->upstream, server);
			error_set(&failure, ERR_BUSY, "upstream %.200s has not answered lately",
				  url_without_credentials(server->url).text);
		} else {
			array_push(&servers, server);
		}
	}
	if (!array_check(&servers, err))
		return false;
	while (servers.count) {
		bool downloaded = download_from(fetch, servers.items, servers.count, false, err);

		if (!downloaded && !fetch->download.has_sender)
			break;

		struct upstream **sender = &servers.items[fetch->download.sender];
		if (downloaded && ensure_original(fetch, *sender, err) &&
		    adopt(fetch, is_stored, err))
			return true;
		if (err->kind != ERR_BUSY)
			return false;
		failure = *err;
		*sender = servers.items[--servers.count];
		if (servers.count)
			allow_seconds(fetch, fetch->fetcher->upstream->config->timeout);
	}
	if (failure.kind != ERR_NONE)
		*err = failure;
	return false;
}

static bool obtain(struct fetch *fetch, bool *is_stored, struct error *err)
{
	const struct upstream_context *upstream = fetch->fetcher->upstream;
	uint64_t retries = upstream->client.retries;

	while (!ask_all(fetch, is_stored, err))
		if (err->kind != ERR_BUSY || !go_on(fetch, false) ||
		    !(fetch->download.retry_after
			      ? transfer_await_retry(upstream, &fetch->download, fetch->deadline)
			      : retries--))
			return false;
	return true;
}

/* The caller holds the lock. */
static void let_go(struct fetch *fetch)
{
	if (--fetch->holders)
		return;
	transfer_fini(&fetch->download);
	free(fetch);
}

static void run_fetch(void *context)
{
	struct fetch *fetch = context;
	struct upstream_fetcher *fetcher = fetch->fetcher;
	const struct upstream_context *upstream = fetcher->upstream;
	bool is_stored = false;
	bool found = obtain(fetch, &is_stored, &fetch->error);

	if (found)
		fetch->error.kind = ERR_NONE;
	metrics_add(upstream->metrics, 1, "relinfod_upstream_requests_total{result=\"%s\"}",
		    found                                ? "found"
		    : fetch->error.kind == ERR_NOT_FOUND ? "missing"
							 : "failed");

	pthread_mutex_lock(&fetcher->lock);
	fetch->ended = true;
	fetch->lingers = found && !is_stored;
	pthread_cond_broadcast(&fetch->changed);
	pthread_mutex_unlock(&fetcher->lock);

	if (fetch->lingers)
		poll(&(struct pollfd){ pool_stop_fd(upstream->workers->lanes[LANE_UPSTREAM]),
				       POLLIN, 0 },
		     1, LINGER_MS);

	LOCK_SCOPE(&fetcher->lock);
	LIST_REMOVE(fetch, link);
	let_go(fetch);
}

/*
 * A request joins only a fetch that came by the same servers. Otherwise two servers that name each
 * other, and are asked for one file at once, would each wait for the other.
 */
static struct fetch *find_fetch(const struct upstream_fetcher *fetcher, const struct store_key *key,
				const struct relay *relay)
{
	struct fetch *fetch;

	LIST_FOREACH(fetch, &fetcher->fetches, link)
		if (store_key_equal(&fetch->key, key) &&
		    (fetch->ended ? fetch->lingers
				  : clock_now() < fetch->deadline &&
					    text_equal(fetch->relay.user_agent, relay->user_agent)))
			break;
	return fetch;
}

/* The caller holds the lock. */
static struct expected_file *find_expected(struct upstream_fetcher *fetcher,
					   const struct build_id *id)
{
	for (size_t i = 0; i < EXPECTED_MAX; i++)
		if (build_id_equal(&fetcher->expected[i].id, id))
			return &fetcher->expected[i];
	return NULL;
}

void upstream_fetcher_expect(struct upstream_fetcher *fetcher, const struct build_id *id)
{
	LOCK_SCOPE(&fetcher->lock);
	struct expected_file *file =
		find_expected(fetcher, id)
			?: &fetcher->expected[fetcher->expected_count++ % EXPECTED_MAX];

	*file = (struct expected_file){ *id, clock_now() + OVERTIME_SECONDS };
}

static bool start_fetch(struct upstream_fetcher *fetcher, const struct remote_name *name,
			const struct relay *relay, struct fetch **out, struct error *err)
{
	AUTO_FREE struct fetch *fetch = malloc(sizeof *fetch);
	const struct expected_file *expected = find_expected(fetcher, &name->id);
	double until = expected ? expected->until : 0;

	if (!fetch)
		return fail_no_memory(err);
	*fetch = (struct fetch){
		.fetcher = fetcher,
		.name = *name,
		.key = remote_key_of(name),
		.relay = *relay,
		.expected_until = until,
		.download = TRANSFER_NONE,
		.changed = PTHREAD_COND_INITIALIZER,
		.deadline = deadline_in(until, fetcher->upstream->config->timeout),
		.holders = 1,
	};
	if (!tasks_start(fetcher->upstream->tasks, run_fetch, fetch, err))
		return false;
	LIST_INSERT_HEAD(&fetcher->fetches, fetch, link);
	*out = TAKE(fetch);
	return true;
}

static bool copy_outcome(const struct fetch *fetch, struct located_file *located,
			 struct region *contents, struct error *err)
{
	if (!fetch->ended)
		return fail(err, ERR_BUSY, TRANSFER_TIMED_OUT);
	if (fetch->error.kind != ERR_NONE)
		return fail_with(err, &fetch->error);
	*located = fetch->located;
	if (!contents)
		return true;
	*contents = (struct region){ fcntl(fetch->download.fd, F_DUPFD_CLOEXEC, 0), 0,
				     fetch->download.size };
	return contents->fd >= 0 || fail_errno(err, "cannot share a download");
}

/* The other half is kept for local files, however slow upstream is. The caller holds the lock. */
static bool take_place(struct upstream_fetcher *fetcher, struct upstream_wait *wait,
		       struct error *err)
{
	uint64_t own = 0, vacant = fetcher->upstream->config->waiting_max + 1;
	struct requester *requester = requester_current();
	const struct upstream_wait *other;

	wait->client = requester ? requester->client : 0;
	LIST_FOREACH(other, &fetcher->waits, link) {
		own += other->client == wait->client;
		vacant--;
	}
	if (requester && client_has_its_share(own, vacant)) {
		requester->is_over_share = true;
		return fail(
			err, ERR_BUSY,
			"this client has its share of --max-queue waiting for upstream already");
	}
	if (!vacant)
		return fail(err, ERR_BUSY, "half of --max-queue is waiting for upstream already");
	LIST_INSERT_HEAD(&fetcher->waits, wait, link);
	return true;
}

bool upstream_fetcher_start_waiting(struct upstream_fetcher *fetcher, struct upstream_wait *wait,
				    struct error *err)
{
	LOCK_SCOPE(&fetcher->lock);

	return take_place(fetcher, wait, err);
}

void upstream_fetcher_end_waiting(struct upstream_fetcher *fetcher, struct upstream_wait *wait)
{
	LOCK_SCOPE(&fetcher->lock);

	LIST_REMOVE(wait, link);
}

bool upstream_fetcher_get(struct upstream_fetcher *fetcher, const struct remote_name *name,
			  const struct relay *relay, struct located_file *located,
			  struct region *contents, struct error *err)
{
	struct store_key key = remote_key_of(name);
	LOCK_SCOPE(&fetcher->lock);
	struct fetch *fetch = find_fetch(fetcher, &key, relay);
	struct upstream_wait wait;

	/* A fetch may have ended since the asker looked. */
	if (!fetch && !contents && remote_file_recall(fetcher->upstream, name, true, located, err))
		return true;
	if (!take_place(fetcher, &wait, err))
		return false;
	if (!fetch && !start_fetch(fetcher, name, relay, &fetch, err)) {
		LIST_REMOVE(&wait, link);
		return false;
	}

	fetch->holders++;
	while (!fetch->ended && clock_now() < fetch->deadline)
		clock_wait(&fetch->changed, &fetcher->lock, fetch->deadline);
	LIST_REMOVE(&wait, link);

	bool done = copy_outcome(fetch, located, contents, err);
	let_go(fetch);
	return done;
}
