#include "service/derived/dependencies.h"

#include "indexer/index/file_pair.h"
#include "indexer/index/files.h"
#include "indexer/index/split_units.h"
#include "service/files/file_cache.h"
#include "worker/jobs/remote_catalog.h"

enum {
	DEPENDENCIES_MAX = 256
};

static bool digest_pair(struct index *index, const struct build_id *id, struct store_key *digest,
			struct error *err)
{
	struct file_pair pair;

	if (!index_find_pair(index, id, origin_may_be_current, &pair, err))
		return false;
	for (enum role role = ROLE_DEBUGINFO; role <= ROLE_EXECUTABLE; role++) {
		struct store_key key = { 0 };

		if (pair.has[role])
			key = file_cache_key(&pair.files[role], &(struct variant){ VIEW_ORIGINAL });
		*digest = store_key_derive(*digest, BYTES_OF(key));
	}
	return true;
}

static bool digest_matches(struct index *index, const struct file_filter *filter,
			   struct store_key *digest, struct error *err)
{
	AUTO_ARRAY struct identity_array matches = { 0 };

	if (!index_find_files(index, filter, &matches, err))
		return false;
	ARRAY_FOREACH(match, &matches)
		*digest = store_key_derive(*digest,
					   BYTES(match->build_id.data, match->build_id.size));
	return true;
}

static bool digest_split_units(struct index *index, struct store_key *digest, struct error *err)
{
	uint64_t version;

	if (!index_split_version(index, &version, err))
		return false;
	*digest = store_key_derive(*digest, BYTES_OF(version));
	return true;
}

static bool fill_digest(struct index *index, struct dependency *dependency, struct error *err)
{
	struct file_filter *filter = &dependency->filter;
	struct store_key digest = { 0 };

	file_filter_sanitize(filter);

	bool done =
		dependency->question == ASK_FILE ? digest_pair(index, &filter->near, &digest, err)
		: dependency->question == ASK_MATCHES ? digest_matches(index, filter, &digest, err)
						      : digest_split_units(index, &digest, err);
	memcpy(dependency->digest, digest.variant, sizeof dependency->digest);
	return done;
}

static bool read_question(const struct message *message, struct dependency *dependency,
			  struct error *err)
{
	struct index_question index;
	struct file_question file;

	memset(dependency, 0, sizeof *dependency);
	dependency->question = message->type;
	switch (message->type) {
	case ASK_FILE:
		if (!message_head(message, &file, sizeof file, err))
			return false;
		dependency->filter.near = file.id;
		return true;
	case ASK_INDEX:
		if (!message_head(message, &index, sizeof index, err))
			return false;
		dependency->question = ASK_FILE;
		dependency->filter.near = index.id;
		return true;
	case ASK_MATCHES:
		return message_head(message, &dependency->filter, sizeof dependency->filter, err);
	default:
		return true;
	}
}

bool dependencies_note(struct index *index, const struct message *message,
		       struct dependency_array *list, struct error *err)
{
	struct dependency added;

	if (!read_question(message, &added, err))
		return false;
	ARRAY_FOREACH(each, list)
		if (!memcmp(each, &added, offsetof(struct dependency, digest)))
			return true;
	if (list->count == DEPENDENCIES_MAX)
		return fail(err, ERR_LIMIT, "it would be made from more than %d files",
			    DEPENDENCIES_MAX);
	return fill_digest(index, &added, err) && array_add(list, err, added);
}

bool dependencies_check(struct index *index, const struct dependency_array *list, bool *unchanged,
			struct error *err)
{
	*unchanged = true;
	ARRAY_FOREACH(then, list) {
		struct dependency now = *then;

		if (!fill_digest(index, &now, err))
			return false;
		*unchanged = *unchanged && !memcmp(now.digest, then->digest, sizeof now.digest);
	}
	return true;
}
