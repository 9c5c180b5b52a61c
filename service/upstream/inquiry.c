#include "service/upstream/inquiry.h"

#include <stdio.h>

#include "base/text.h"
#include "inspector/warning.h"
#include "service/upstream/fetch.h"

enum {
	SILENT_MAX = 64
};

static void note_silent(struct inquiry *inquiry, const char *url, const char *reason)
{
	const cJSON *known;

	inquiry->silent = inquiry->silent ?: cJSON_CreateArray();
	cJSON_ArrayForEach(known, inquiry->silent)
		if (text_equal(item_text(known, "url"), url))
			return;
	if (cJSON_GetArraySize(inquiry->silent) == SILENT_MAX)
		return;

	cJSON *item = json_append_object(inquiry->silent);
	cJSON_AddStringToObject(item, "url", url);
	cJSON_AddStringToObject(item, "reason", reason);
}

void inquiry_reject(struct inquiry *inquiry, struct respondent *respondent, const char *reason)
{
	respondent->is_silent = true;
	cJSON_Delete(TAKE(respondent->answer));
	note_silent(inquiry, respondent->url.text, reason);
}

void inquiry_init(struct inquiry *inquiry, struct upstream_fetcher *fetcher,
		  const struct relay *relay, enum relay_verdict verdict)
{
	*inquiry = (struct inquiry){ fetcher, *relay, .is_loop = verdict == RELAY_LOOP };
	if (inquiry->is_loop)
		return;
	ARRAY_FOREACH(server, fetcher->upstreams) {
		struct respondent respondent = { server, url_without_credentials(server->url) };

		api_probe_if_due(fetcher->upstream, server);
		if (server->api == API_ABSENT)
			continue;
		if (verdict == RELAY_TOO_FAR)
			inquiry_reject(inquiry, &respondent,
				       "--forwarded-ttl-limit kept it from being asked");
		else if (server->is_stalled)
			inquiry_reject(inquiry, &respondent,
				       "it has not answered lately, and is not waited for");
		else
			array_push(&inquiry->respondents, respondent);
	}
}

void inquiry_fini(struct inquiry *inquiry)
{
	ARRAY_FOREACH(each, &inquiry->respondents) {
		buffer_fini(&each->target);
		cJSON_Delete(each->answer);
		cJSON_Delete(each->kernels);
	}
	array_fini(&inquiry->respondents);
	cJSON_Delete(TAKE(inquiry->silent));
	cJSON_Delete(TAKE(inquiry->problem));
}

struct attempt {
	struct respondent *respondent;
	struct api_call call;
	struct api_reply reply;
	bool answered;
	struct error error;
};
DEFINE_ARRAY(attempt);

static void run_attempt(void *context)
{
	struct attempt *attempt = context;

	attempt->answered = buffer_check(&attempt->respondent->target, &attempt->error) &&
			    api_call_run(&attempt->call, &attempt->reply, &attempt->error);
}

static void run_attempts(struct upstream_fetcher *fetcher, const struct attempt_array *attempts)
{
	struct tasks tasks = TASKS_INIT;
	struct upstream_wait wait;
	struct error refusal;

	if (!upstream_fetcher_start_waiting(fetcher, &wait, &refusal)) {
		ARRAY_FOREACH(each, attempts)
			each->error = refusal;
		return;
	}
	ARRAY_FOREACH(each, attempts)
		if (attempts->count == 1 || !tasks_start(&tasks, run_attempt, each, &refusal))
			run_attempt(each);
	tasks_wait(&tasks);
	upstream_fetcher_end_waiting(fetcher, &wait);
}

static bool take_reply(struct inquiry *inquiry, struct attempt *attempt, struct error *err)
{
	AUTO_JSON cJSON *document = attempt->reply.document;
	struct respondent *respondent = attempt->respondent;
	const char *detail = item_text(document, "detail");
	unsigned status = attempt->reply.status;
	const cJSON *further;

	if (!attempt->answered) {
		if (respondent->server->api != API_ABSENT)
			inquiry_reject(inquiry, respondent, attempt->error.message);
		respondent->is_silent = true;
	} else if (status < 400) {
		cJSON_ArrayForEach(further, json_get(document, "silent"))
			note_silent(inquiry, item_text(further, "url"),
				    item_text(further, "reason"));
		respondent->answer = TAKE(document);
	} else if (status == 503 && attempt->call.awaits_fetch) {
		return fail(err, ERR_BUSY, "upstream %.200s: %.700s", respondent->url.text, detail);
	} else if (status == 409 && cJSON_GetArraySize(json_get(document, "candidates")) > 1) {
		cJSON_Delete(inquiry->problem);
		inquiry->problem = TAKE(document);
		return fail(err, ERR_CONFLICT, "%.900s", detail);
	} else if (status != 404) {
		error_set(&attempt->error, ERR_BUSY, "it answered %u: %.300s", status, detail);
		inquiry_reject(inquiry, respondent, attempt->error.message);
	}
	return true;
}

bool inquiry_ask(struct inquiry *inquiry, enum upstream_json expected, bool is_post,
		 struct error *err)
{
	AUTO_ARRAY struct attempt_array attempts = { 0 };
	bool done = true;

	ARRAY_FOREACH(each, &inquiry->respondents) {
		struct api_call call = { inquiry->fetcher->upstream, each->server, &inquiry->relay,
					 buffer_text(&each->target), expected,     is_post,
					 each->awaits_fetch };

		cJSON_Delete(TAKE(each->answer));
		if (!each->is_silent && (each->target.size || each->target.failed))
			array_push(&attempts, (struct attempt){ each, call });
	}
	if (attempts.count)
		run_attempts(inquiry->fetcher, &attempts);
	ARRAY_FOREACH(each, &attempts)
		done &= take_reply(inquiry, each, err);
	ARRAY_FOREACH(each, &inquiry->respondents) {
		buffer_fini(&each->target);
		each->awaits_fetch = false;
	}
	return array_check(&attempts, err) && array_check(&inquiry->respondents, err) && done;
}

struct inquiry_warning inquiry_warning(const struct inquiry *inquiry)
{
	const cJSON *first = cJSON_GetArrayItem(inquiry->silent, 0);
	int count = cJSON_GetArraySize(inquiry->silent);
	struct inquiry_warning warning = { "" };
	char others[48] = "";

	if (count > 1)
		snprintf(others, sizeof others, ", as were %d more", count - 1);
	if (first)
		snprintf(warning.text, sizeof warning.text, "upstream %.200s was silent (%.200s)%s",
			 item_text(first, "url"), item_text(first, "reason"),
			 count == 2 ? ", as was one more" : others);
	return warning;
}

void inquiry_report(const struct inquiry *inquiry, cJSON *answer)
{
	AUTO_JSON cJSON *copy = cJSON_Duplicate(inquiry->silent, true);

	if (copy && cJSON_AddItemToObject(answer, "silent", copy))
		copy = NULL;
	if (inquiry->silent)
		result_warn(answer, INQUIRY_INCOMPLETE "%s", inquiry_warning(inquiry).text);
}

bool inquiry_doubt_miss(const struct inquiry *inquiry, struct error *err)
{
	struct error miss = *err;

	if (inquiry->silent && miss.kind == ERR_NOT_FOUND)
		error_set(err, ERR_BUSY, "%.400s here, but %s", miss.message,
			  inquiry_warning(inquiry).text);
	return false;
}

const char *item_text(const cJSON *item, const char *key)
{
	return json_get_text(item, key) ?: "";
}

uint64_t item_number(const cJSON *item, const char *key)
{
	const cJSON *value = json_get(item, key);
	double number = cJSON_GetNumberValue(value);
	uint64_t exact;

	/* What json_add_uint() wrote. */
	if (cJSON_IsRaw(value) && text_parse_decimal(value->valuestring, &exact))
		return exact;
	return number > 0 && number < 0x1p63 ? (uint64_t)number : 0;
}

struct build_id item_build_id(const cJSON *item, const char *key)
{
	struct build_id id;
	struct error ignored;

	return build_id_parse(item_text(item, key), &id, &ignored) ? id : (struct build_id){ 0 };
}

void item_copy(const cJSON *item, const struct respondent *source, cJSON *to)
{
	const cJSON *field;

	cJSON_ArrayForEach(field, item) {
		cJSON *copy = cJSON_Duplicate(field, true);

		if (!cJSON_AddItemToObject(to, field->string, copy))
			cJSON_Delete(copy);
	}
	if (source)
		json_add_text(to, "upstream", source->url.text);
}
