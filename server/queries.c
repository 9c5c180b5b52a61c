#include "server/queries.h"

#include "base/text.h"
#include "indexer/digest.h"
#include "indexer/index/files.h"
#include "indexer/index/twins.h"
#include "server/http/reply.h"
#include "server/locate.h"
#include "server/supply.h"
#include "server/workers/pool.h"
#include "server/workers/query_job.h"

/* A file that was split from its code knows less about itself than its twin does. */
static void complete_identity(struct server *server, struct identity *identity)
{
	struct twins twins;
	struct error ignored;

	if (!identity->code_grade &&
	    index_find_twins(server->index, &identity->build_id, &twins, &ignored) &&
	    twins.has[ROLE_DEBUGINFO])
		*identity = twins_facts(&twins).identity;
}

static bool find_file(struct server *server, const struct file_question *question,
		      struct file_answer *answer, struct stored *contents, struct error *err)
{
	enum role role = question->role ? ROLE_EXECUTABLE : ROLE_DEBUGINFO;
	struct variant variant = { .view = role == ROLE_DEBUGINFO ? VIEW_PORTABLE : VIEW_ORIGINAL };
	struct origin origin;
	struct build_id id;

	if (!build_id_from_bytes(BYTES(question->id.data, question->id.size), &id))
		return fail(err, ERR_NOT_FOUND, "the file has no build id");
	if (!locate(server, &id, role, true, &origin, err) ||
	    (question->wants_contents &&
	     !supply_get(server, &origin, &variant, NEED_PLAIN, true, contents, err)))
		return false;

	struct store_key key = supply_key(&origin, &variant);
	_Static_assert(sizeof key == sizeof answer->token, "a token is a store key");
	memcpy(&answer->token, &key, sizeof key);
	answer->size = contents->body_size;
	answer->identity = origin.elf.identity;
	if (question->wants_contents)
		complete_identity(server, &answer->identity);
	return true;
}

static bool answer_file(struct server *server, struct channel *channel,
			const struct message *message, struct error *err)
{
	SCOPED(stored_fini) struct stored contents = STORED_NONE;
	struct file_answer answer = { 0 };
	struct file_question question;
	struct error cause;

	if (!message_head(message, &question, sizeof question, err))
		return false;
	if (!find_file(server, &question, &answer, &contents, &cause))
		return channel_send_error(channel, ANSWER_FAILED, &cause, NO_BYTES, err);
	return channel_send(channel, ANSWER, BYTES_OF(answer), NO_BYTES, contents.fd, err);
}

static bool answer_matches(struct server *server, struct channel *channel,
			   const struct message *message, struct error *err)
{
	AUTO_BUFFER struct buffer identities = { 0 };
	struct file_filter filter;
	struct error cause;

	if (!message_head(message, &filter, sizeof filter, err))
		return false;
	filter.name[sizeof filter.name - 1] = filter.release[sizeof filter.release - 1] =
		filter.arch[sizeof filter.arch - 1] = 0;
	filter.near.size %= BUILD_ID_MAX + 1;
	if (!index_find_files(server->index, &filter, &identities, &cause))
		return channel_send_error(channel, ANSWER_FAILED, &cause, NO_BYTES, err);
	return channel_send(channel, ANSWER, NO_BYTES, buffer_bytes(&identities), -1, err);
}

bool query_serve_catalog(void *server, struct channel *channel, struct message *message,
			 struct error *err)
{
	return (message->type == ASK_FILE ? answer_file : answer_matches)(server, channel, message,
									  err);
}

/*
 * Questions about one file go to the worker that has it open; the others, to the last that had
 * their like.
 */
static uint64_t affinity_of(query_handler *handler, const cJSON *parameters)
{
	const char *id = json_get_text(parameters, "build_id");

	return id ? content_of_bytes(BYTES(id, strlen(id))).digest : CODE_REFERENCE(handler);
}

bool query_run(struct server *server, query_handler *handler, const cJSON *parameters,
	       struct bytes body, struct buffer *result, struct error *err)
{
	/* Not json_print(), which would mend the bytes of a name that is not UTF-8. */
	AUTO_FREE char *text = cJSON_PrintUnformatted(parameters);
	AUTO_BUFFER struct buffer input = { 0 };
	struct query_job head = { CODE_REFERENCE(handler) };

	if (!text)
		return fail_no_memory(err);
	buffer_append(&input, text, strlen(text) + 1);
	buffer_append(&input, body.data, body.size);

	struct job job = {
		.handler = run_query_job,
		.head = BYTES_OF(head),
		.body = buffer_bytes(&input),
		.fd = -1,
		.affinity = affinity_of(handler, parameters),
		.on_message = query_serve_catalog,
		.context = server,
		.result = result,
	};
	return buffer_check(&input, err) && pool_run(server->pools[LANE_QUERIES], &job, err) &&
	       (result->size || fail(err, ERR_CRASHED, "the worker gave no answer"));
}

static bool add_parameters(cJSON *object, const struct buffer *list, struct error *err)
{
	for (size_t i = 0; i < BUFFER_COUNT(list, struct parameter); i++) {
		const struct parameter *parameter = &BUFFER_ITEMS(list, struct parameter)[i];

		if (json_get(object, parameter->name))
			return fail(err, ERR_BAD_REQUEST, "%s: given twice", parameter->name);
		cJSON_AddStringToObject(object, parameter->name, parameter->value);
	}
	return true;
}

/* Waits for the first scan and for upstream here, where the wait holds no worker. */
static bool await_file(struct request *request, struct error *err)
{
	const char *text = request_capture(request, "build_id");
	struct twins twins;
	struct build_id id;

	return !text || !build_id_parse(text, &id, err) ||
	       locate_twins(request->server, &id, &twins, err);
}

bool query_route(struct request *request, struct error *err)
{
	AUTO_JSON cJSON *parameters = cJSON_CreateObject();
	AUTO_BUFFER struct buffer result = { 0 };
	struct error unusable;

	if (!add_parameters(parameters, &request->captures, err) ||
	    !add_parameters(parameters, &request->arguments, err) || !await_file(request, err))
		return false;
	if (!query_run(request->server, request->route->query, parameters,
		       buffer_bytes(&request->body), &result, err)) {
		if (result.size &&
		    json_parse(BYTES(result.data + 1, result.size - 1), &request->problem,
			       &unusable) &&
		    !cJSON_IsObject(request->problem))
			cJSON_Delete(TAKE(request->problem));
		return false;
	}

	const char *type =
		result.data[0] == QUERY_TEXT ? "text/plain; charset=utf-8" : "application/json";
	memmove(result.data, result.data + 1, --result.size);
	return reply_buffer(request, MHD_HTTP_OK, type, &result, err);
}
