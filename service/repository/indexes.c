#include "service/repository/indexes.h"

#include <stdio.h>

#include "base/key_map.h"
#include "base/text.h"
#include "service/remote/checked_download.h"

/* Raise it when the same indexes would be listed differently. */
enum {
	LISTING_VERSION = 1
};

uint64_t indexes_fingerprint(const struct release *release, const struct remote *remote)
{
	uint64_t hash =
		hash_number(LISTING_VERSION, remote->workers->config.workspace.limits.package_size);

	ARRAY_FOREACH(glob, &remote->config->globs)
		hash = hash_text(hash, *glob);
	ARRAY_FOREACH(file, &release->files) {
		if (!file->checksum.size)
			return 0;
		hash = hash_bytes(hash, BYTES_OF(file->checksum));
	}
	return hash;
}

static struct remote_file place_of(const struct release *release, const struct index_file *index)
{
	struct remote_file file = { .size = index->size, .checksum = index->checksum };

	TEXT_SET(file.base.text, release->base);
	snprintf(file.path, sizeof file.path, "%.255s%s", release->folder, index->path);
	return file;
}

static bool parse(const struct release *release, struct remote *remote, struct region file,
		  struct buffer *entries, struct error *err)
{
	const struct repository_spec *spec = release->spec;

	return listing_run(remote, spec->format == REPOSITORY_APT ? INPUT_APT_INDEX : INPUT_PRIMARY,
			   &spec->choice, file, entries, err);
}

static bool read_unchecked(const struct release *release, struct remote *remote,
			   const struct remote_file *file, struct buffer *entries,
			   struct error *err)
{
	AUTO_REGION contents = NO_REGION;
	struct download answer;

	return remote_get_small(remote, release->base, file->path, (struct validators){ 0 },
				&contents, &answer, err) &&
	       (parse(release, remote, contents, entries, err) ||
		fail_within(err, "%s", file->path));
}

/* Sets *is_there once the file has come, so that no other form of it need be tried. */
static bool read_checked(const struct release *release, struct remote *remote,
			 const struct remote_file *file, bool *is_there, struct buffer *entries,
			 struct error *err)
{
	SCOPED(checked_download_fini) struct checked_download download = { .fd = -1 };

	if (checked_download_init(&download, remote, file, err)) {
		checked_download_run(&download, false);
		*is_there = checked_download_result(&download, err);
	}
	return (*is_there &&
		parse(release, remote, checked_download_region(&download), entries, err)) ||
	       fail_within(err, "%s", file->path);
}

/* Takes the first form that the server has. A wrong one says more than one that is missing. */
static bool read_index(const struct release *release, struct remote *remote, uint32_t number,
		       struct buffer *entries, struct error *err)
{
	struct error wrong = { 0 };

	ARRAY_FOREACH(form, &release->files) {
		if (form->number != number)
			continue;

		struct remote_file file = place_of(release, form);
		bool is_there = false;
		if (file.checksum.size
			    ? read_checked(release, remote, &file, &is_there, entries, err)
			    : read_unchecked(release, remote, &file, entries, err))
			return true;
		if (is_there || error_is_transient(err))
			return false;
		if (wrong.kind == ERR_NONE ||
		    (wrong.kind == ERR_NOT_FOUND && err->kind != ERR_NOT_FOUND))
			wrong = *err;
	}
	return fail(err, ERR_BUSY, "%s; the mirror may be in the middle of an update",
		    wrong.message);
}

bool indexes_read(const struct release *release, struct remote *remote, struct buffer *entries,
		  struct error *err)
{
	ARRAY_FOREACH(form, &release->files)
		if ((form == release->files.items || form->number != form[-1].number) &&
		    !read_index(release, remote, form->number, entries, err))
			return false;
	return true;
}

void indexes_discard(const struct release *release, const struct remote *remote)
{
	ARRAY_FOREACH(form, &release->files) {
		struct remote_file file = place_of(release, form);

		checked_download_discard(remote, &file);
	}
}
