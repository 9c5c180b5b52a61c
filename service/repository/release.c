#include "service/repository/release.h"

#include <stdio.h>

#include "base/text.h"
#include "service/repository/signature.h"

#define REPOMD "repodata/repomd.xml"

void release_fini(struct release *release)
{
	array_fini(&release->files);
}

/* Object stores answer 403 for a file that they lack: that too is ERR_NOT_FOUND. */
static bool get(struct release *release, struct remote *remote, const char *name, bool is_top,
		struct region *file, struct error *err)
{
	struct download answer = { 0 };
	struct path path;

	if (!path_format(&path, err, "%s%s", release->folder, name) ||
	    !remote_get_small(remote, release->base, path.text,
			      is_top ? release->known : (struct validators){ 0 }, file, &answer,
			      err)) {
		if (answer.status == 403)
			err->kind = ERR_NOT_FOUND;
		return false;
	}
	if (is_top && !(release->is_unchanged = answer.status == 304))
		release->known = answer.validators;
	return true;
}

static bool parse(struct release *release, struct remote *remote, enum listing_input input,
		  struct region file, struct error *err)
{
	AUTO_BUFFER struct buffer result = { 0 };
	struct release_facts *facts = &release->facts;

	if (!listing_run(remote, input, &release->spec->choice, file, &result, err))
		return false;
	if (result.size < sizeof *facts)
		return fail(err, ERR_CRASHED, "the worker gave no answer");
	memcpy(facts, result.data, sizeof *facts);
	facts->lacks[sizeof facts->lacks - 1] = 0;
	array_append_bytes(&release->files,
			   BYTES(result.data + sizeof *facts, result.size - sizeof *facts));
	ARRAY_FOREACH(each, &release->files) {
		struct checksum stated = each->checksum;

		each->path[sizeof each->path - 1] = 0;
		if (!checksum_from_bytes(BYTES(stated.data, stated.size), &each->checksum))
			return fail(err, ERR_CRASHED, "the worker gave no checksum");
		if (each->size > GIB)
			return fail(err, ERR_LIMIT, "%s is larger than 1 GiB", each->path);
	}
	return array_check(&release->files, err);
}

/* ERR_NOT_FOUND if there is no signature. */
static bool check_detached(struct release *release, struct remote *remote, const char *name,
			   struct region file, struct error *err)
{
	AUTO_REGION signature = NO_REGION;

	if (release->spec->trust == TRUST_UNSIGNED)
		return true;
	if (!get(release, remote, name, false, &signature, err))
		return err->kind == ERR_NOT_FOUND &&
		       fail(err, ERR_NOT_FOUND,
			    "it is not signed: there is no %s, and trusted=yes is not set", name);
	if (signature_check_detached(remote, release->spec, signature, file, err))
		return true;
	/* A key that is missing is no reason to do without the signature. */
	if (err->kind == ERR_NOT_FOUND)
		err->kind = ERR_BAD_INPUT;
	return false;
}

/* What dpkg-scanpackages alone makes. */
static bool guess_indexes(struct release *release, struct error *err)
{
	static const char *const extensions[] = { ".xz", ".gz", "" };

	for (size_t i = 0; i < COUNT_OF(extensions); i++) {
		struct index_file file = { 0 };

		snprintf(file.path, sizeof file.path, "%s%s",
			 release->spec->choice.sources ? "Sources" : "Packages", extensions[i]);
		array_push(&release->files, file);
	}
	return array_check(&release->files, err);
}

static bool read_apt(struct release *release, struct remote *remote, struct error *err)
{
	const struct repository_spec *spec = release->spec;
	bool is_flat = !*spec->choice.components, is_trusted = spec->trust == TRUST_UNSIGNED;
	AUTO_REGION file = NO_REGION, text = NO_REGION;

	if (!text_lists_word("/ ./", spec->suite))
		snprintf(release->folder, sizeof release->folder, is_flat ? "%s" : "dists/%s/",
			 spec->suite);
	if (get(release, remote, "InRelease", true, &file, err))
		return release->is_unchanged ||
		       ((is_trusted || signature_check_inline(remote, spec, file, &text, err)) &&
			parse(release, remote, INPUT_RELEASE, is_trusted ? file : text, err)) ||
		       fail_within(err, "InRelease");
	if (err->kind != ERR_NOT_FOUND)
		return false;
	if (get(release, remote, "Release", true, &file, err))
		return release->is_unchanged ||
		       (check_detached(release, remote, "Release.gpg", file, err) &&
			parse(release, remote, INPUT_RELEASE, file, err)) ||
		       fail_within(err, "Release");
	return err->kind == ERR_NOT_FOUND && is_flat && is_trusted && guess_indexes(release, err);
}

/* A metalink, which comes from the distribution itself, tells a mirror that is behind. */
static bool check_metalink(const struct release *release, struct region file, struct error *err)
{
	struct checksum stated, found;
	bool states_any = false;
	struct path word;

	for (const char *rest = release->metalink;
	     text_next_word(&rest, " ", word.text, sizeof word.text);) {
		if (!checksum_parse(word.text, &stated))
			continue;
		states_any = true;
		if (!checksum_of_region(file, stated.size, &found, err))
			return false;
		if (checksum_equal(&stated, &found))
			return true;
	}
	return !states_any || fail(err, ERR_BUSY, "it is not the one that the metalink names");
}

static bool check_repomd(struct release *release, struct remote *remote, struct region file,
			 struct error *err)
{
	if (!check_metalink(release, file, err))
		return false;
	if (check_detached(release, remote, REPOMD ".asc", file, err))
		return true;
	release->needs_signatures = err->kind == ERR_NOT_FOUND &&
				    release->spec->trust == TRUST_SIGNED_INDEX_OR_PACKAGES;
	return release->needs_signatures;
}

bool release_read(struct release *release, struct remote *remote, struct error *err)
{
	AUTO_REGION file = NO_REGION;

	if (release->spec->format == REPOSITORY_APT)
		return read_apt(release, remote, err);
	if (!get(release, remote, REPOMD, true, &file, err))
		return false;
	return release->is_unchanged ||
	       (check_repomd(release, remote, file, err) &&
		parse(release, remote, INPUT_REPOMD, file, err)) ||
	       fail_within(err, REPOMD);
}
