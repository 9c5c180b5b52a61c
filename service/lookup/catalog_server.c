#include "service/lookup/catalog_server.h"

#include "base/log.h"
#include "base/requester.h"
#include "base/text.h"
#include "indexer/index/files.h"
#include "indexer/index/split_units.h"
#include "service/files/derived_keys.h"
#include "worker/jobs/remote_catalog.h"

/* Each may cost another run of the job. Any more are waited for within it, and so in its time. */
enum {
	DEFERRED_MAX = 16,
	DEFERRED_KERNELS_MAX = 4,
};

struct deferred {
	struct build_id id;
	enum role role;
	bool awaited;
	struct located_file located; /* if `outcome` is ERR_NONE */
	struct error outcome;
};

void catalog_server_fini(struct catalog_server *server)
{
	array_fini(&server->deferred);
	array_fini(&server->kernels);
	upstream_matches_fini(&server->upstream);
	early_misses_fini(&server->misses);
	array_fini(&server->unindexed);
}

/* Work in the background has nothing fetched for it by release. */
static bool fetch_or_defer(struct catalog_server *server, const struct file_filter *filter,
			   struct error *err)
{
	if (!server->defers)
		return true;
	ARRAY_FOREACH(each, &server->kernels)
		if (text_equal(each->release, filter->release) &&
		    text_equal(each->arch, filter->arch))
			return each < server->kernels.items + server->kernels_awaited ||
			       fail(err, ERR_BUSY, "its kernel must be fetched first");
	if (demand_release(server->locator->fetcher, filter->release, filter->arch, false, err))
		return true;
	if (err->kind != ERR_WOULD_BLOCK)
		return false;
	if (server->kernels.count == DEFERRED_KERNELS_MAX)
		return fail(err, ERR_BUSY, "one question has no more than %d kernels fetched",
			    DEFERRED_KERNELS_MAX);
	err->kind = ERR_BUSY;
	return array_add(&server->kernels, err, *filter) && error_false();
}

static bool locate_or_defer(struct catalog_server *server, const struct build_id *id,
			    enum role role, struct located_file *located, struct error *err)
{
	ARRAY_FOREACH(file, &server->deferred) {
		if (file->role != role || !build_id_equal(&file->id, id))
			continue;
		*err = file->outcome;
		*located = file->located;
		return err->kind == ERR_NONE;
	}

	bool may_block = !server->defers || server->deferred.count == DEFERRED_MAX;
	if (locate(server->locator, (struct lookup){ id, role, may_block }, located, err))
		return true;
	if (err->kind != ERR_WOULD_BLOCK)
		return false;
	err->kind = ERR_BUSY;
	return array_add(&server->deferred, err, (struct deferred){ *id, role, .outcome = *err }) &&
	       error_false();
}

bool catalog_server_await(struct catalog_server *server)
{
	bool any = server->kernels_awaited < server->kernels.count;
	struct error cause;

	while (server->kernels_awaited < server->kernels.count) {
		const struct file_filter *kernel =
			&server->kernels.items[server->kernels_awaited++];

		if (!demand_release(server->locator->fetcher, kernel->release, kernel->arch, true,
				    &cause)) {
			server->unfetched = cause;
			return false;
		}
	}
	if (!upstream_matches_await(&server->upstream, &any, &cause) ||
	    !early_misses_await(&server->misses, &any, &cause)) {
		server->unfetched = cause;
		return false;
	}
	ARRAY_FOREACH(file, &server->deferred) {
		if (file->awaited)
			continue;
		any = file->awaited = true;
		if (locate(server->locator,
			   (struct lookup){ &file->id, file->role, .may_block = true },
			   &file->located, &file->outcome))
			file->outcome.kind = ERR_NONE;
	}
	if (!any && server->refusal.kind != ERR_NONE)
		server->unfetched = server->refusal;
	server->refusal.kind = ERR_NONE;
	return any;
}

/* A file that was split from its code knows less about itself than its executable does. */
static bool complete_identity(struct index *index, struct identity *identity, struct error *err)
{
	struct file_pair pair;

	if (identity->code_grade)
		return true;
	if (!index_find_pair(index, &identity->build_id, origin_may_be_current, &pair, err))
		return false;
	if (pair.has[ROLE_DEBUGINFO])
		*identity = file_pair_facts(&pair).identity;
	return true;
}

static bool locate_asked(struct catalog_server *server, const struct build_id *asked,
			 enum role role, struct located_file *located, struct error *err)
{
	struct build_id id;

	if (!build_id_from_bytes(BYTES(asked->data, asked->size), &id))
		return fail(err, ERR_NOT_FOUND, "the file has no build id");
	if (server->stays_local)
		return index_find(server->locator->index, &id, role, origin_may_be_current, located,
				  err);
	return locate_or_defer(server, &id, role, located, err);
}

bool file_is_at_hand(const struct file_cache *files, const struct located_file *file)
{
	if (file->origin.kind != ORIGIN_REPOSITORY)
		return true;

	struct store_key key =
		file_cache_key(file, &(struct variant){ view_likely(&file->elf.identity) });
	return store_contains_any(files->store, &key);
}

static bool describe_file(struct catalog_server *server, const struct located_file *located,
			  struct store_key key, struct file_answer *answer, struct error *err)
{
	answer->identity = located->elf.identity;
	if (!complete_identity(server->locator->index, &answer->identity, err))
		return false;
	/* Through SHA-256, as an uploader chooses the identity. */
	key = store_key_derive(store_key_derive(key, BYTES_OF(key.content)),
			       BYTES_OF(answer->identity));
	answer->version = load_uint(key.variant, 8, true);
	return true;
}

static bool find_file(struct catalog_server *server, const struct file_question *question,
		      struct file_answer *answer, struct stored *contents, struct error *err)
{
	enum role role = question->role ? ROLE_EXECUTABLE : ROLE_DEBUGINFO;
	struct variant variant = { .view = role == ROLE_DEBUGINFO ? VIEW_PORTABLE : VIEW_ORIGINAL };
	struct located_file located;

	if (!locate_asked(server, &question->id, role, &located, err))
		return false;
	if (question->wants_contents && server->stays_local &&
	    !file_is_at_hand(server->files, &located))
		return fail(err, ERR_WOULD_BLOCK, "%s would have to be downloaded",
			    located.name.text);
	if (question->wants_contents &&
	    !file_cache_get(server->files, &located, &variant, NEED_PLAIN, true, contents, err))
		return false;
	answer->size = contents->body_size;
	return describe_file(server, &located, file_cache_key(&located, &variant), answer, err) &&
	       index_split_version(server->locator->index, &answer->split_version, err);
}

static bool find_index(struct catalog_server *server, const struct index_question *question,
		       struct file_answer *answer, struct stored *contents, struct error *err)
{
	enum index_kind kind = question->kind % INDEX_KIND_COUNT;
	struct store *store = server->files->store;
	struct located_file located;
	struct stat status;

	if (!locate_asked(server, &question->id, ROLE_DEBUGINFO, &located, err))
		return false;

	struct store_key key = file_index_key(server->files, &located, kind);
	if (question->is_unusable) {
		log_line(LOG_DETAIL, "the index of %s of %s will be made again",
			 derived_formats[kind].name, located.name.text);
		store_remove(store, &key, ENCODING_PLAIN);
	}

	bool found = store_open(store, &key, ENCODING_PLAIN, true, contents, NULL, err) &&
		     (fstat(contents->fd, &status) == 0 || fail_errno(err, "a stored index"));
	metrics_add(server->files->metrics, 1,
		    "relinfod_index_requests_total{kind=\"%s\",result=\"%s\"}",
		    derived_formats[kind].name, found ? "hit" : "miss");
	if (!found) {
		if (!server->stays_local || file_is_at_hand(server->files, &located))
			array_push(&server->unindexed, located.elf.identity.build_id);
		return false;
	}
	answer->size = contents->body_size;
	/* A worker must not go on with its mapping of an entry that was damaged and made again. */
	return describe_file(server, &located, store_key_derive(key, BYTES_OF(status.st_ino)),
			     answer, err);
}

/* A job goes on without what it is refused, which must never be for want of memory or disk. */
static bool refuse(struct channel *channel, const struct error *cause, struct error *err)
{
	if (!error_is_shortage(cause))
		return channel_send_error(channel, ANSWER_FAILED, cause, NO_BYTES, err);
	*err = *cause;
	return false;
}

/* A sweep lists the files that it could not read. Any other answer would just be wrong. */
static bool refuse_file(struct catalog_server *server, struct channel *channel,
			const struct error *cause, struct error *err)
{
	/* A job that is postponed will ask again. */
	if (!requester_check(err))
		return false;
	if (error_is_transient(cause) && !server->stays_local && server->refusal.kind == ERR_NONE)
		server->refusal = *cause;
	return refuse(channel, cause, err);
}

static bool answer_index(struct catalog_server *server, struct channel *channel,
			 const struct message *message, struct error *err)
{
	SCOPED(stored_fini) struct stored contents = STORED_NONE;
	struct file_answer answer = { 0 };
	struct index_question question;
	struct error cause;

	if (!message_head(message, &question, sizeof question, err))
		return false;
	if (!find_index(server, &question, &answer, &contents, &cause))
		return refuse(channel, &cause, err);
	return channel_send(channel, ANSWER, BYTES_OF(answer), NO_BYTES, contents.fd, err);
}

static bool answer_file(struct catalog_server *server, struct channel *channel,
			const struct message *message, struct error *err)
{
	SCOPED(stored_fini) struct stored contents = STORED_NONE;
	struct file_answer answer = { 0 };
	struct file_question question;
	struct error cause;

	if (!message_head(message, &question, sizeof question, err))
		return false;
	if (!find_file(server, &question, &answer, &contents, &cause))
		return refuse_file(server, channel, &cause, err);
	return channel_send(channel, ANSWER, BYTES_OF(answer), NO_BYTES, contents.fd, err);
}

static bool find_elsewhere(struct catalog_server *server, const struct file_filter *filter,
			   struct identity_array *identities, struct error *err)
{
	return upstream_matches_find(&server->upstream, server->locator, filter, identities, err) &&
	       (identities->count ||
		early_misses_check(&server->misses, server->locator, filter, identities, err));
}

static bool answer_matches(struct catalog_server *server, struct channel *channel,
			   const struct message *message, struct error *err)
{
	AUTO_ARRAY struct identity_array identities = { 0 };
	struct file_filter filter;
	struct error cause;

	if (!message_head(message, &filter, sizeof filter, err))
		return false;
	file_filter_sanitize(&filter);
	if (!fetch_or_defer(server, &filter, &cause))
		return refuse(channel, &cause, err);
	if (!index_find_files(server->locator->index, &filter, &identities, &cause))
		return refuse_file(server, channel, &cause, err);
	if (server->defers && !find_elsewhere(server, &filter, &identities, &cause))
		return refuse(channel, &cause, err);
	return channel_send(channel, ANSWER, NO_BYTES, array_bytes(&identities), -1, err);
}

static bool answer_split(struct catalog_server *server, struct channel *channel,
			 const struct message *message, struct error *err)
{
	SCOPED(stored_fini) struct stored contents = STORED_NONE;
	struct split_question question;
	struct located_file located;
	struct error cause;

	if (!message_head(message, &question, sizeof question, err))
		return false;
	question.near.size %= BUILD_ID_MAX + 1;
	if (!index_find_split_unit(server->locator->index, question.dwo_id, &question.near,
				   origin_may_be_current, &located, &cause) ||
	    !file_cache_get(server->files, &located, &(struct variant){ VIEW_ORIGINAL }, NEED_PLAIN,
			    true, &contents, &cause))
		return refuse_file(server, channel, &cause, err);

	uint64_t size = contents.body_size;
	return channel_send(channel, ANSWER, BYTES_OF(size), NO_BYTES, contents.fd, err);
}

bool catalog_server_answer(void *server, struct channel *channel, struct message *message,
			   struct error *err)
{
	switch (message->type) {
	case ASK_FILE:
		return answer_file(server, channel, message, err);
	case ASK_INDEX:
		return answer_index(server, channel, message, err);
	case ASK_SPLIT:
		return answer_split(server, channel, message, err);
	default:
		return answer_matches(server, channel, message, err);
	}
}
