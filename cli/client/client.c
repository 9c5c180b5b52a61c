#include "cli/client/client.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/client/credentials.h"
#include "cli/client/refusal.h"
#include "cli/client/waiting.h"
#include "service/upstream/client_config.h"
#include "worker/jobs/http_get.h"

enum {
	PATIENCE_SECONDS = 600
};

#define ANSWER_SIZE_MAX (512 * MIB)

/* DEBUGINFOD_URLS may name a view, and people copy the address of the API. */
static void take_root(const char *url, struct buffer *root)
{
	static const char *const tails[] = { "/", "/api/v1", "/linked", "/portable", "/original" };

	buffer_append_text(root, url);
	for (size_t i = 0; i < COUNT_OF(tails); i++)
		while (text_ends_with(buffer_text(root), tails[i]) &&
		       root->size > strlen(tails[i]) &&
		       (!i || root->data[root->size - strlen(tails[i]) - 1] != '/'))
			buffer_truncate(root, root->size - strlen(tails[i]));
}

static bool read_url(struct client *client, const char *url, struct error *err)
{
	SCOPED(http_get_fini) struct http_get parsed = { 0 };

	if (!http_get_init(&parsed, url, err) || strpbrk(parsed.url, "?#") ||
	    !(text_starts_with(parsed.url, "http://") || text_starts_with(parsed.url, "https://")))
		return fail(err, ERR_BAD_REQUEST,
			    "the server's URL must be like http://HOST:PORT or https://HOST/PATH");
	take_root(url, &client->url);
	take_root(parsed.url, &client->shown);
	return buffer_check(&client->url, err) && buffer_check(&client->shown, err);
}

bool client_init(struct client *client, const char *url, const struct invocation *call,
		 struct error *err)
{
	const char *wait = invocation_flag(call, "wait", 0);

	*client = (struct client){
		.wait_seconds = PATIENCE_SECONDS,
		.silence_seconds = client_config_from_environment(PATIENCE_SECONDS).slow_seconds,
	};
	if (wait && !text_parse_decimal(wait, &client->wait_seconds))
		return fail(err, ERR_BAD_REQUEST, "--wait: '%.100s' is not a number of seconds",
			    wait);
	return credentials_read(invocation_flag(call, "token", 0),
				invocation_flag(call, "token-file", 0), &client->private_headers,
				err) &&
	       read_url(client, url, err);
}

void client_fini(struct client *client)
{
	buffer_fini(&client->url);
	buffer_fini(&client->shown);
	buffer_fini(&client->private_headers);
}

static void append_escaped(struct buffer *url, const char *text)
{
	AUTO(curl_free) char *escaped = curl_easy_escape(NULL, text, 0);

	url->failed |= !escaped;
	buffer_append_text(url, escaped ?: "");
}

static bool format_url(const struct client *client, const char *prefix, const char *route,
		       const cJSON *parameters, struct buffer *url, struct error *err)
{
	AUTO_JSON cJSON *query = cJSON_Duplicate(parameters, true);
	const cJSON *each;
	char name[32];

	if (parameters && !query)
		return fail_no_memory(err);
	buffer_printf(url, "%s%s", buffer_text(&client->url), prefix);
	for (const char *open; (open = strchr(route, '{')); route = strchr(open, '}') + 1) {
		text_copy(name, sizeof name, open + 1, strcspn(open + 1, "}"));
		buffer_append(url, route, (size_t)(open - route));
		append_escaped(url, json_get_text(query, name) ?: "");
		cJSON_DeleteItemFromObjectCaseSensitive(query, name);
	}
	buffer_append_text(url, route);
	cJSON_ArrayForEach(each, query)
		if (cJSON_IsString(each)) {
			buffer_printf(url, "%c%s=", strchr(buffer_text(url), '?') ? '&' : '?',
				      each->string);
			append_escaped(url, each->valuestring);
		}
	return buffer_check(url, err);
}

/* `exchange` needs only its URL, body, file and size limit. */
static bool run_until_answered(const struct client *client, struct exchange exchange,
			       const cJSON *parameters, const char *label, struct reply *reply,
			       struct error *err)
{
	SCOPED(waiting_fini)
	struct waiting waiting =
		waiting_for(buffer_text(&client->url), buffer_text(&client->private_headers),
			    json_get_text(parameters, "release"), label);

	exchange.private_headers = buffer_text(&client->private_headers);
	exchange.silence_limit = (double)client->silence_seconds;
	exchange.tick = waiting_tick;
	exchange.context = &waiting;
	for (;;) {
		if (!exchange_run(&exchange, reply, err))
			return fail_within(err, "no answer from %s", buffer_text(&client->shown));
		if (reply->status / 100 == 2)
			return true;
		refusal_read(reply, buffer_text(&client->shown), !exchange.file, err);
		if (!reply->asks_to_retry || (reply->status != 503 && reply->status != 429))
			return false;
		if (!waiting_pause(&waiting, reply->retry_after, client->wait_seconds,
				   err->message))
			return fail_within(err, "%s is busy for longer than --wait, %" PRIu64 " s",
					   buffer_text(&client->shown), client->wait_seconds);
	}
}

/* cJSON lets control characters pass, which JSON forbids and a terminal obeys. */
static bool is_one_clean_line(struct buffer *text)
{
	for (size_t i = 0; i < text->size; i++) {
		if (text->data[i] && strchr("\t\r\n", text->data[i]))
			text->data[i] = ' ';
		if (text->data[i] < ' ')
			return false;
	}
	while (text->size && text->data[text->size - 1] == ' ')
		buffer_truncate(text, text->size - 1);
	buffer_append_text(text, "\n");
	return true;
}

bool client_ask(const struct client *client, const char *route, const cJSON *parameters,
		const struct bytes *body, struct answer *answer, struct error *err)
{
	SCOPED(reply_fini) struct reply reply = { 0 };
	AUTO_BUFFER struct buffer url = { 0 };

	answer_fini(answer);
	if (!format_url(client, "/api/v1", route, parameters, &url, err) ||
	    !run_until_answered(client,
				(struct exchange){ buffer_text(&url), .post = body,
						   .size_limit = ANSWER_SIZE_MAX },
				parameters, NULL, &reply, err))
		return false;
	text_append_utf8(&answer->text, buffer_bytes(&reply.body));

	bool wants_text = text_equal(json_get_text(parameters, "format") ?: "", "c");
	if (!text_equal(reply.type, wants_text ? "text/plain" : "application/json"))
		return fail(err, ERR_UNSUPPORTED, "%s is not a relinfod: it answers with %s",
			    buffer_text(&client->shown),
			    *reply.type ? reply.type : "no Content-Type");
	if (!wants_text && (!is_one_clean_line(&answer->text) ||
			    !json_parse(buffer_bytes(&answer->text), &answer->json, err) ||
			    !cJSON_IsObject(answer->json)))
		return fail(err, ERR_UNSUPPORTED, "%s sent an answer that is not a JSON object",
			    buffer_text(&client->shown));
	return buffer_check(&answer->text, err);
}

static bool download(const struct client *client, const char *route, const cJSON *parameters,
		     const char *label, struct writer *out, struct reply *reply, struct error *err)
{
	AUTO_BUFFER struct buffer url = { 0 };

	return format_url(client, "", route, parameters, &url, err) &&
	       run_until_answered(client,
				  (struct exchange){ buffer_text(&url), .file = out,
						     .size_limit = LIMITS_DEFAULT.member_size },
				  parameters, label, reply, err);
}

bool client_download(const struct client *client, const char *route, const cJSON *parameters,
		     const char *label, struct writer *out, struct error *err)
{
	SCOPED(reply_fini) struct reply reply = { 0 };

	return download(client, route, parameters, label, out, &reply, err);
}

bool client_download_noted(const struct client *client, const char *route, const cJSON *parameters,
			   const char *label, struct writer *out, struct derived_note *note,
			   struct error *err)
{
	SCOPED(reply_fini) struct reply reply = { 0 };

	if (!download(client, route, parameters, label, out, &reply, err))
		return false;
	*note = reply.note;
	return *note->source ||
	       fail(err, ERR_UNSUPPORTED, "%s is not a relinfod: it sent no X-Relinfod-Source",
		    buffer_text(&client->shown));
}

bool client_check(const struct client *client, struct error *err)
{
	SCOPED(answer_fini) struct answer status = { 0 };

	return client_ask(client, "/status", NULL, NULL, &status, err) &&
	       client_expect(client, &status, "scans_completed", err);
}

bool client_expect(const struct client *client, const struct answer *answer, const char *keys,
		   struct error *err)
{
	const cJSON *member;

	cJSON_ArrayForEach(member, answer->json)
		if (text_lists_word(keys, member->string) &&
		    member == json_get(answer->json, member->string) &&
		    (cJSON_IsArray(member) || !text_lists_word("items results", member->string)))
			return true;
	return !answer->json || fail(err, ERR_UNSUPPORTED,
				     "%s is not a relinfod: its answer lacks the fields of one",
				     buffer_text(&client->shown));
}
