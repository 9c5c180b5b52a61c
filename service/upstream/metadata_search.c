#include "service/upstream/metadata_search.h"

#include "base/clock.h"
#include "base/log.h"

#define ANSWER_SIZE_MAX (4 * MIB)

struct search {
	const struct upstream_context *upstream;
	const struct relay *relay;
	double deadline;
	struct buffer url;
	struct transfer answer;
	struct error error;
};

static bool go_on(void *search, bool advanced)
{
	return clock_now() < ((struct search *)search)->deadline;
}

static void run_search(void *context)
{
	struct search *search = context;
	struct transfer_request request = {
		.urls = buffer_bytes(&search->url),
		.relay = search->relay,
		.size_limit = ANSWER_SIZE_MAX,
		.go_on = go_on,
		.context = search,
	};

	if (buffer_check(&search->url, &search->error) &&
	    transfer_run(search->upstream, &request, &search->answer, &search->error))
		search->error.kind = ERR_NONE;
}

static bool take_results(const struct transfer *answer, cJSON *results, struct error *err)
{
	SCOPED(mapping_fini) struct mapping text = { 0 };
	AUTO_JSON cJSON *document = NULL;

	if (!mapping_init(&text, answer->fd, answer->size, false, err) ||
	    !json_parse(text.size ? BYTES(text.data, text.size) : BYTES("", 0), &document, err))
		return false;

	cJSON *found = json_get(document, "results");
	if (!cJSON_IsArray(found))
		return fail(err, ERR_BAD_INPUT, "the answer has no results");
	while (found->child) {
		AUTO_JSON cJSON *item = cJSON_DetachItemViaPointer(found, found->child);

		if (cJSON_IsObject(item) && cJSON_AddItemToArray(results, item))
			item = NULL;
	}
	return cJSON_IsTrue(json_get(document, "complete")) ||
	       fail(err, ERR_LIMIT, "the answer is incomplete");
}

bool search_upstreams(const struct upstream_context *upstream,
		      const struct upstream_array *upstreams, const struct relay *relay,
		      const char *key, const char *value, cJSON *results)
{
	size_t count = upstreams->count;
	AUTO_FREE struct search *searches = calloc(count, sizeof *searches);
	double deadline = clock_now() + (double)upstream->config->timeout;
	struct tasks tasks = TASKS_INIT;
	struct error ignored;
	bool complete = true;

	if (!searches)
		return false;
	for (size_t i = 0; i < count; i++) {
		searches[i] = (struct search){ upstream, relay, deadline, .answer = TRANSFER_NONE };
		upstream_append_search_url(&upstreams->items[i], key, value, &searches[i].url);
		if (!tasks_start(&tasks, run_search, &searches[i], &ignored))
			run_search(&searches[i]);
	}
	tasks_wait(&tasks);
	for (struct search *search = searches; search < searches + count; search++) {
		/* A server that has no such route has no results either. */
		if (search->error.kind != ERR_NOT_FOUND &&
		    (search->error.kind != ERR_NONE ||
		     !take_results(&search->answer, results, &search->error))) {
			log_line(LOG_DEBUG, "upstream /metadata: %s", search->error.message);
			complete = false;
		}
		buffer_fini(&search->url);
		transfer_fini(&search->answer);
	}
	return complete;
}
