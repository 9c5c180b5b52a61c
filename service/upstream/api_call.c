#include "service/upstream/api_call.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

#define ANSWER_SIZE_MAX (32 * MIB)
/* Each relinfod on the way gives up sooner than the one before, so that its answer still counts. */
#define PATIENCE_PER_HOP 0.75
/* A failure that comes sooner, such as a refused connection, is cheap enough to meet each time. */
#define STALL_SECONDS 0.5

enum {
	STALLED_PROBE_SECONDS = 1,
	ABSENT_PROBE_SECONDS = 3600,
};

struct patience {
	double seconds;
	double started; /* once a worker has the job; until then 0 */
};

static bool go_on(void *context, bool advanced)
{
	struct patience *patience = context;

	if (patience->started == 0)
		patience->started = clock_now();
	return clock_now() < patience->started + patience->seconds;
}

static bool is_api_answer(const struct transfer *answer)
{
	struct path type = download_header(&answer->headers, "Content-Type");

	return text_starts_with(type.text, answer->status < 400 ? "application/json"
								: "application/problem+json");
}

/* elfutils answers an unknown route with 503, as a proxy does when its server is down. */
static bool denies_route(const struct transfer *answer)
{
	static const char elfutils[] = "webapi error";
	char start[sizeof elfutils] = "";

	if (answer->status < 500)
		return answer->status != 401 && answer->status != 407 && answer->status != 408 &&
		       answer->status != 429;
	return pread(answer->fd, start, sizeof start - 1, 0) > 0 && text_equal(start, elfutils);
}

static bool check_api(struct upstream *server, const struct transfer *answer, struct error *err)
{
	if (is_api_answer(answer)) {
		server->api = API_PRESENT;
		return true;
	}
	/* For a server that has had the API, this is the page of something that stands in for it.
	 */
	if (server->api == API_PRESENT || !denies_route(answer))
		return fail(err, ERR_BUSY, "it answered with status %u, and not as a relinfod",
			    answer->status);
	server->next_probe = clock_now() + ABSENT_PROBE_SECONDS;
	server->api = API_ABSENT;
	return fail(err, ERR_UNSUPPORTED, "it is no relinfod");
}

static bool exchange(const struct api_call *call, struct transfer *answer, struct error *err)
{
	const struct upstream_config *config = call->upstream->config;
	struct upstream *server = call->server;
	AUTO_BUFFER struct buffer url = { 0 };
	struct patience patience = { (double)config->timeout };

	for (unsigned i = 0; i < call->relay->relinfods; i++)
		patience.seconds *= PATIENCE_PER_HOP;
	if (call->awaits_fetch)
		patience.seconds += (double)config->fetch_wait;
	buffer_printf(&url, "%.*s/api/v1%s%c", (int)server->base_length, server->url, call->target,
		      0);

	struct transfer_request request = {
		.urls = buffer_bytes(&url),
		.relay = call->relay,
		.size_limit = ANSWER_SIZE_MAX,
		.go_on = go_on,
		.context = &patience,
		.is_post = call->is_post,
		.takes_refusal = true,
	};
	if (!buffer_check(&url, err))
		return false;

	bool arrived;
	do
		arrived = transfer_run(call->upstream, &request, answer, err);
	while (arrived && answer->retry_after &&
	       transfer_await_retry(call->upstream, answer, patience.started + patience.seconds));

	bool done = arrived && check_api(server, answer, err);
	double spent = patience.started == 0 ? 0 : clock_now() - patience.started;

	if (!arrived && spent >= patience.seconds)
		error_set(err, ERR_BUSY, "no answer came within --upstream-timeout");
	server->is_stalled = !done && err->kind == ERR_BUSY && spent > STALL_SECONDS;
	return done;
}

bool api_call_run(const struct api_call *call, struct api_reply *reply, struct error *err)
{
	SCOPED(transfer_fini) struct transfer answer = TRANSFER_NONE;
	AUTO_BUFFER struct buffer result = { 0 };

	if (!exchange(call, &answer, err)) {
		api_probe_if_due(call->upstream, call->server);
		return false;
	}

	struct upstream_json_job head = { answer.status < 400 ? call->expected : UPSTREAM_PROBLEM,
					  answer.size };
	struct job job = { run_upstream_json_job, BYTES_OF(head), .fd = answer.fd,
			   .result = &result };

	reply->status = answer.status;
	return pool_run(call->upstream->workers->lanes[LANE_QUERIES], &job, err) &&
	       json_parse(buffer_bytes(&result), &reply->document, err);
}

struct probe {
	const struct upstream_context *upstream;
	struct upstream *server;
};

static void run_probe(void *context)
{
	AUTO_FREE struct probe *probe = context;
	SCOPED(transfer_fini) struct transfer answer = TRANSFER_NONE;
	struct upstream *server = probe->server;
	const struct relay relay = { "relinfod/" PACKAGE_VERSION };
	struct error cause;

	if (!exchange(&(struct api_call){ probe->upstream, server, &relay, "/status" }, &answer,
		      &cause))
		log_line(LOG_DEBUG, "%s: %s", url_without_credentials(server->url).text,
			 cause.message);
	server->next_probe = clock_now() + (server->api == API_ABSENT ? ABSENT_PROBE_SECONDS
					    : server->is_stalled      ? STALLED_PROBE_SECONDS
								      : 0);
	server->is_probed = false;
}

void api_probe_if_due(const struct upstream_context *upstream, struct upstream *server)
{
	struct error ignored;

	if ((!server->is_stalled && server->api != API_ABSENT) ||
	    clock_now() < server->next_probe || atomic_exchange(&server->is_probed, true))
		return;

	struct probe *probe = malloc(sizeof *probe);
	if (probe)
		*probe = (struct probe){ upstream, server };
	if (!probe || !tasks_start(upstream->tasks, run_probe, probe, &ignored)) {
		free(probe);
		server->is_probed = false;
	}
}
