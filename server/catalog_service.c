#include "server/catalog_service.h"

#include "indexer/index/file_pair.h"
#include "indexer/index/files.h"
#include "server/locate.h"
#include "server/supply.h"
#include "server/workers/query_job.h"

/* Each may cost another run of the job. Any more are waited for within it, and so in its time. */
enum {
	DEFERRED_MAX = 16
};

struct deferred {
	struct build_id id;
	enum role role;
	bool awaited;
	struct origin origin; /* if `outcome` is ERR_NONE */
	struct error outcome;
};

void catalog_service_fini(struct catalog_service *service)
{
	array_fini(&service->deferred);
}

static bool locate_or_defer(struct catalog_service *service, const struct build_id *id,
			    enum role role, struct origin *origin, struct error *err)
{
	ARRAY_FOREACH(file, &service->deferred) {
		if (file->role != role || !build_id_equal(&file->id, id))
			continue;
		*err = file->outcome;
		*origin = file->origin;
		return err->kind == ERR_NONE;
	}

	bool may_block = !service->defers || service->deferred.count == DEFERRED_MAX;
	if (locate(service->server, id, role, may_block, origin, err))
		return true;
	if (err->kind != ERR_WOULD_BLOCK)
		return false;
	err->kind = ERR_BUSY;
	array_push(&service->deferred, (struct deferred){ *id, role, .outcome = *err });
	return false;
}

bool catalog_service_await(struct catalog_service *service)
{
	bool any = false;

	ARRAY_FOREACH(file, &service->deferred) {
		if (file->awaited)
			continue;
		any = file->awaited = true;
		if (locate(service->server, &file->id, file->role, true, &file->origin,
			   &file->outcome))
			file->outcome.kind = ERR_NONE;
	}
	return any;
}

/* A file that was split from its code knows less about itself than its twin does. */
static void complete_identity(struct server *server, struct identity *identity)
{
	struct file_pair pair;
	struct error ignored;

	if (!identity->code_grade &&
	    index_find_pair(server->index, &identity->build_id, &pair, &ignored) &&
	    pair.has[ROLE_DEBUGINFO])
		*identity = file_pair_facts(&pair).identity;
}

static bool find_file(struct catalog_service *service, const struct file_question *question,
		      struct file_answer *answer, struct stored *contents, struct error *err)
{
	struct server *server = service->server;
	enum role role = question->role ? ROLE_EXECUTABLE : ROLE_DEBUGINFO;
	struct variant variant = { .view = role == ROLE_DEBUGINFO ? VIEW_PORTABLE : VIEW_ORIGINAL };
	struct origin origin;
	struct build_id id;

	if (!build_id_from_bytes(BYTES(question->id.data, question->id.size), &id))
		return fail(err, ERR_NOT_FOUND, "the file has no build id");
	if (!locate_or_defer(service, &id, role, &origin, err) ||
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

static bool answer_file(struct catalog_service *service, struct channel *channel,
			const struct message *message, struct error *err)
{
	SCOPED(stored_fini) struct stored contents = STORED_NONE;
	struct file_answer answer = { 0 };
	struct file_question question;
	struct error cause;

	if (!message_head(message, &question, sizeof question, err))
		return false;
	if (!find_file(service, &question, &answer, &contents, &cause))
		return channel_send_error(channel, ANSWER_FAILED, &cause, NO_BYTES, err);
	return channel_send(channel, ANSWER, BYTES_OF(answer), NO_BYTES, contents.fd, err);
}

static bool answer_matches(struct catalog_service *service, struct channel *channel,
			   const struct message *message, struct error *err)
{
	AUTO_ARRAY struct identity_array identities = { 0 };
	struct file_filter filter;
	struct error cause;

	if (!message_head(message, &filter, sizeof filter, err))
		return false;
	filter.name[sizeof filter.name - 1] = filter.release[sizeof filter.release - 1] =
		filter.arch[sizeof filter.arch - 1] = 0;
	filter.near.size %= BUILD_ID_MAX + 1;
	if (!index_find_files(service->server->index, &filter, &identities, &cause))
		return channel_send_error(channel, ANSWER_FAILED, &cause, NO_BYTES, err);
	return channel_send(channel, ANSWER, NO_BYTES, array_bytes(&identities), -1, err);
}

bool catalog_service_answer(void *service, struct channel *channel, struct message *message,
			    struct error *err)
{
	return (message->type == ASK_FILE ? answer_file : answer_matches)(service, channel, message,
									  err);
}
