#include "cli/local/package_members.h"

#include <ctype.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/tasks.h"
#include "base/text.h"
#include "cli/progress.h"
#include "elf/module_file.h"
#include "indexer/package/walk.h"
#include "inspector/file_format.h"

enum {
	FIRST_KEPT = 16,
	KEPT_MAX = 256,
};

/* It must not be moved. */
struct pass {
	const char *path;
	const struct workspace *workspace;
	int fd;
	struct walk_budget budget;
	struct walk *walk;
	struct walk_entry entry;
	struct spool contents;
	double next_draw;
};

static struct pass pass_over(const char *path, const struct workspace *workspace)
{
	return (struct pass){ path,
			      workspace,
			      -1,
			      { &workspace->limits },
			      .contents = spool_in(&workspace->scratch),
			      .next_draw = clock_now() + 1 };
}

static void pass_fini(struct pass *pass)
{
	if (pass->walk)
		walk_free(pass->walk);
	spool_fini(&pass->contents);
	fd_close(&pass->fd);
	log_progress("");
}

static bool next_entry(struct pass *pass, struct error *err)
{
	struct stat status;

	if (!pass->walk && (!file_open(pass->path, &pass->fd, &status, err) ||
			    !walk_new((struct region){ pass->fd, 0, (uint64_t)status.st_size },
				      cpu_count(), &pass->budget, &pass->walk, err)))
		return false;
	if (clock_now() > pass->next_draw) {
		progress_show("reading", text_base_name(pass->path), walk_progress(pass->walk));
		pass->next_draw = clock_now() + 0.2;
	}
	return walk_next(pass->walk, &pass->entry, err);
}

/* ERR_UNSUPPORTED if the entry is no ELF file, and holds none. */
static bool load_entry(struct pass *pass, struct error *err)
{
	SCOPED(format_probe_fini) struct format_probe probe = { 0 };

	if (!format_probe_init(&probe, pass->entry.contents, err))
		return false;
	if (probe.format != FORMAT_ELF && probe.format != FORMAT_BOOT_IMAGE &&
	    !module_file_is_named_compressed(pass->entry.name))
		return fail(err, ERR_UNSUPPORTED, "it is not an ELF file");
	return module_file_load(&probe.reader, pass->entry.size, true, &pass->workspace->limits,
				&pass->contents, err);
}

static bool is_word_of(struct bytes text, const char *word)
{
	const uint8_t *end = text.data + text.size;
	size_t length = strlen(word);

	for (const uint8_t *at = text.data;
	     length && (at = memmem(at, (size_t)(end - at), word, length)); at += length)
		if ((at == text.data || !(isalnum(at[-1]) || at[-1] == '_')) &&
		    (at + length == end || !(isalnum(at[length]) || at[length] == '_')))
			return true;
	return false;
}

static bool is_likely_needed(const struct local_file *member, struct bytes hint, size_t kept)
{
	return kept < FIRST_KEPT || member->identity.kind == KIND_KERNEL ||
	       (kept < KEPT_MAX &&
		(is_word_of(hint, local_file_stem(member->path).text) ||
		 is_word_of(hint, build_id_format(&member->identity.build_id).text)));
}

static bool add_member(struct pass *pass, const struct local_file *package,
		       struct local_file_array *files, struct local_file **out, struct error *err)
{
	SCOPED(elf_image_fini) struct elf_image image = { 0 };

	if (!load_entry(pass, err) ||
	    !elf_image_init(&image, pass->contents.data, pass->contents.size, err) ||
	    !local_file_append(files, pass->entry.name, package->source, out, err))
		return false;

	struct local_file *member = *out;
	member->package = package->path;
	member->position = pass->entry.position;
	identity_read(&image, member->path, &member->identity);
	member->state = LOCAL_IDENTIFIED;
	return true;
}

bool package_members_add(const struct local_file *package, struct bytes hint,
			 const struct workspace *workspace, struct local_file_array *files,
			 struct error *err)
{
	SCOPED(pass_fini) struct pass pass = pass_over(package->path, workspace);
	size_t kept = 0;

	while (next_entry(&pass, err)) {
		struct local_file *member;

		if (!pass.entry.name)
			return true;
		if (pass.entry.bytes_elsewhere)
			continue;
		if (add_member(&pass, package, files, &member, err) &&
		    (!is_likely_needed(member, hint, kept) ||
		     local_file_adopt(member, &pass.contents, workspace, err)))
			kept += member->file != NULL;
		else if (walk_is_broken(pass.walk) || error_is_transient(err))
			return false;
		else if (err->kind != ERR_UNSUPPORTED)
			log_line(LOG_WARNING, "%s: %s: %s", package->path, pass.entry.name,
				 err->message);
	}
	return false;
}

bool package_members_open(struct local_file *member, const struct workspace *workspace,
			  struct error *err)
{
	SCOPED(pass_fini) struct pass pass = pass_over(member->package, workspace);

	while (next_entry(&pass, err)) {
		if (!pass.entry.name)
			return fail(err, ERR_CONFLICT, "%s has changed", member->package);
		if (pass.entry.position == member->position)
			return load_entry(&pass, err) &&
			       local_file_adopt(member, &pass.contents, workspace, err);
	}
	return false;
}

bool package_members_sift(const struct local_file_array *members, const struct workspace *workspace,
			  local_file_test *keeps, void *context, struct error *err)
{
	SCOPED(pass_fini) struct pass pass = pass_over(members->items[0]->package, workspace);

	ARRAY_FOREACH(each, members) {
		struct local_file *member = *each;

		do {
			if (!next_entry(&pass, err))
				return false;
			if (!pass.entry.name)
				return fail(err, ERR_CONFLICT, "%s has changed", member->package);
		} while (pass.entry.position != member->position);
		if (!load_entry(&pass, err) ||
		    !local_file_adopt(member, &pass.contents, workspace, err))
			return false;
		if (!keeps(context, member->file))
			local_file_close(member);
	}
	return true;
}
