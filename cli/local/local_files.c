#include "cli/local/local_files.h"

#include <stdio.h>

#include "base/key_map.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/local/package_members.h"
#include "cli/local/split_search.h"

/* Which files a look-up reads, from the cheapest on. */
enum effort {
	EFFORT_NAMED_ALIKE,
	EFFORT_HEADERS,
	EFFORT_PACKAGES_NAMED_ALIKE,
	EFFORT_PACKAGES,
	EFFORT_UNPACKING,
	EFFORT_COUNT,
};

/* By `id`, or else by `filter`. */
struct wanted {
	const struct build_id *id;
	const struct file_filter *filter;
	size_t source; /* if not 0, only its files count */
};

/* As a log does, in "[module buildid]". A long one is searched only once for each file. */
static bool is_hinted(const struct local_files *local, struct local_file *file)
{
	char mention[sizeof(struct file_stem) + 2];

	if (file->is_unhinted || !local->hint)
		return false;
	snprintf(mention, sizeof mention, "[%s ", local_file_stem(file->path).text);
	file->is_unhinted =
		!memmem(buffer_text(local->hint), local->hint->size, mention, strlen(mention));
	return !file->is_unhinted;
}

/* As in .build-id/ab/cdef.debug and a debuginfod cache. */
static bool path_spells(const char *path, const struct build_id *id)
{
	return id->size > 1 && strstr(path, build_id_format(id).text + 2);
}

static bool is_named_alike(const struct local_files *local, struct local_file *file,
			   const struct wanted *wanted)
{
	struct file_stem stem = local_file_stem(file->path);
	bool is_kernel = text_equal(stem.text, "vmlinux");

	if (wanted->filter && wanted->filter->kinds == 1U << KIND_KERNEL)
		return is_kernel;
	if (wanted->filter)
		return text_equal(stem.text, local_file_stem(wanted->filter->name).text);
	return is_kernel || path_spells(file->path, wanted->id) || is_hinted(local, file);
}

static bool is_worth_reading(const struct local_files *local, struct local_file *file,
			     const struct wanted *wanted, enum effort effort)
{
	const struct file_filter *filter = wanted->filter;

	if (file->state >= LOCAL_IDENTIFIED || (wanted->source && file->source != wanted->source))
		return false;
	if (file->state == LOCAL_PACKAGE)
		return effort == EFFORT_PACKAGES ||
		       (effort == EFFORT_PACKAGES_NAMED_ALIKE && filter && *filter->release &&
			strstr(text_base_name(file->path), filter->release));
	if (effort == EFFORT_NAMED_ALIKE)
		return is_named_alike(local, file, wanted);
	if (file->state == LOCAL_PACKED)
		return effort == EFFORT_UNPACKING && (wanted->id || wanted->source) &&
		       !local->hint_is_complete;
	return effort == EFFORT_HEADERS && !(filter && filter->kinds == 1U << KIND_KERNEL &&
					     strstr(text_base_name(file->path), ".ko"));
}

bool local_files_read_package(struct local_files *local, struct local_file *package,
			      struct error *err)
{
	size_t count = local->files.count;

	package->state = LOCAL_IGNORED;
	if (package_members_add(package, local->hint ? buffer_bytes(local->hint) : BYTES("", 0),
				local->workspace, &local->files, err))
		return true;
	/* Damage may show only at the end, in a checksum. */
	while (count < local->files.count)
		local->files.items[count++]->state = LOCAL_IGNORED;
	return false;
}

/* A file of a folder that cannot be read spoils no other. */
static void read_file(struct local_files *local, struct local_file *file, enum effort effort)
{
	struct error err;

	if (file->state == LOCAL_UNSEEN) {
		file->state = local_file_state_of(file->path);
		if (file->state != LOCAL_UNSEEN &&
		    (file->state != LOCAL_PACKED || effort != EFFORT_NAMED_ALIKE))
			return;
	}
	if (!(file->state == LOCAL_PACKAGE ? local_files_read_package(local, file, &err)
					   : local_file_open(file, local->workspace, &err))) {
		file->state = LOCAL_IGNORED;
		if (err.kind != ERR_UNSUPPORTED)
			log_line(LOG_WARNING, "%s: %s", file->path, err.message);
	}
	local_file_close(file);
}

static bool matches(const struct local_file *file, const struct wanted *wanted)
{
	return file->state == LOCAL_IDENTIFIED && file->identity.build_id.size &&
	       (!wanted->source || file->source == wanted->source) &&
	       (wanted->id ? build_id_equal(wanted->id, &file->identity.build_id)
			   : file_filter_matches(wanted->filter, &file->identity));
}

static struct local_file *best_for(const struct local_files *local, const struct wanted *wanted,
				   enum role role)
{
	struct local_file *best = NULL;

	ARRAY_FOREACH(each, &local->files)
		if (matches(*each, wanted) &&
		    identity_grade(&(*each)->identity, role) >
			    (best ? identity_grade(&best->identity, role) : 0))
			best = *each;
	return best;
}

/* Whether more effort than `done` would be wasted. */
static bool is_settled(const struct local_files *local, const struct wanted *wanted, enum role role,
		       enum effort done)
{
	const struct local_file *best = best_for(local, wanted, role);
	bool is_known = best || best_for(local, wanted, !role);

	if (wanted->source)
		return is_known && wanted->filter->kinds;
	if (best && (role == ROLE_EXECUTABLE || best->identity.debug_grade == DEBUG_FULL))
		return true;
	/* Compressed files that were passed over have other names than the one that is known. */
	return is_known && done == EFFORT_PACKAGES;
}

static void read_until_found(struct local_files *local, const struct wanted *wanted, enum role role)
{
	for (enum effort effort = 0; effort < EFFORT_COUNT; effort++) {
		/* By index, as a package adds files. */
		for (size_t i = 0; i < local->files.count; i++)
			if (is_worth_reading(local, local->files.items[i], wanted, effort))
				read_file(local, local->files.items[i], effort);
		if (is_settled(local, wanted, role, effort))
			return;
	}
}

/* The copies of one build have one name, though only some of them may be compressed. */
static void read_namesakes(struct local_files *local, const struct wanted *wanted, enum role role)
{
	const struct local_file *known = best_for(local, wanted, !role);

	if (!known || best_for(local, wanted, role))
		return;

	struct file_stem stem = local_file_stem(known->path);
	ARRAY_FOREACH(each, &local->files)
		if ((*each)->state <= LOCAL_PACKED &&
		    text_equal(stem.text, local_file_stem((*each)->path).text))
			read_file(local, *each, EFFORT_NAMED_ALIKE);
}

static bool open_by_id(struct catalog *self, const struct build_id *id, enum role role,
		       struct debug_file **out, struct error *err)
{
	struct local_files *local = (struct local_files *)self;
	struct wanted wanted = { id };

	read_namesakes(local, &wanted, role);
	if (!is_settled(local, &wanted, role, EFFORT_NAMED_ALIKE)) {
		read_until_found(local, &wanted, role);
		read_namesakes(local, &wanted, role);
	}

	struct local_file *best = best_for(local, &wanted, role);
	if (!best)
		return fail(err, ERR_NOT_FOUND, "no %s for build id %s was given", role_name(role),
			    build_id_format(id).text);
	if (!best->file &&
	    !(best->package ? package_members_open : local_file_open)(best, local->workspace, err))
		return fail_within(err, "%s", best->path);
	*out = best->file;
	return true;
}

static bool list_matches(struct local_files *local, const struct wanted *wanted,
			 struct identity_array *identities, struct error *err)
{
	read_until_found(local, wanted, ROLE_DEBUGINFO);
	ARRAY_FOREACH(each, &local->files) {
		bool is_new = matches(*each, wanted);

		for (size_t j = 0; is_new && j < identities->count; j++)
			is_new = !build_id_equal(&(*each)->identity.build_id,
						 &identities->items[j].build_id);
		if (is_new)
			array_push(identities, (*each)->identity);
	}
	return array_check(identities, err);
}

static bool find_by_filter(struct catalog *self, const struct file_filter *filter,
			   struct identity_array *identities, struct error *err)
{
	return list_matches((struct local_files *)self, &(struct wanted){ .filter = filter },
			    identities, err);
}

bool local_files_find_in_last(struct local_files *local, uint32_t kinds,
			      struct identity_array *identities, struct error *err)
{
	struct file_filter filter = { .kinds = kinds };

	return list_matches(local, &(struct wanted){ .filter = &filter, .source = local->sources },
			    identities, err);
}

static bool open_split(struct catalog *self, const struct split_request *request, int *fd,
		       uint64_t *size, struct error *err)
{
	const struct local_files *local = (struct local_files *)self;
	struct error cause;

	error_set(err, ERR_NOT_FOUND, "no file has that DWO id");
	/* A stripped file and its debuginfo may lie in different folders. */
	ARRAY_FOREACH(each, &local->files) {
		if (!matches(*each, &(struct wanted){ request->near }))
			continue;
		if (split_search(request, &local->split_paths, (*each)->path, local->workspace, fd,
				 size, &cause))
			return true;
		if (err->kind == ERR_NOT_FOUND)
			*err = cause;
	}
	return false;
}

struct local_files local_files_in(const struct workspace *workspace)
{
	return (struct local_files){ { open_by_id, find_by_filter, open_split }, workspace };
}

void local_files_fini(struct local_files *local)
{
	local_file_array_fini(&local->files);
	array_fini(&local->split_paths);
}

bool local_files_keep(struct local_files *local, struct debug_file *file, struct error *err)
{
	struct local_file *kept;

	if (!local_file_append(&local->files, "", 0, &kept, err)) {
		debug_file_release(file);
		return false;
	}
	kept->state = LOCAL_IDENTIFIED;
	kept->identity = file->identity;
	kept->file = file;
	return true;
}

const char *local_files_path_of(const struct local_files *local, const struct debug_file *file)
{
	ARRAY_FOREACH(each, &local->files)
		if ((*each)->file == file && !(*each)->package && *(*each)->path)
			return (*each)->path;
	return NULL;
}

bool local_files_find_all(struct local_files *local, const struct file_filter *filter,
			  struct identity_array *identities, struct error *err)
{
	bool wants_modules = filter->kinds & 1U << KIND_MODULE;
	struct wanted wanted = { .filter = filter };

	for (enum effort effort = 0; effort < EFFORT_COUNT; effort++)
		for (size_t i = 0; i < local->files.count; i++) {
			struct local_file *file = local->files.items[i];

			if (is_worth_reading(local, file, &wanted, effort) ||
			    (wants_modules && file->state == LOCAL_PACKED))
				read_file(local, file, effort);
		}
	if (!list_matches(local, &wanted, identities, err))
		return false;
	ARRAY_FOREACH(each, identities) {
		const struct local_file *best =
			best_for(local, &(struct wanted){ &each->build_id }, ROLE_DEBUGINFO);

		if (best)
			each->debug_grade = best->identity.debug_grade;
	}
	return true;
}

/* A debug file may not say what its executable does. */
static struct local_file *debuginfo_of(const struct local_files *local, struct local_file *file)
{
	if (file->identity.debug_grade != DEBUG_FULL)
		file = best_for(local, &(struct wanted){ &file->identity.build_id },
				ROLE_DEBUGINFO);
	return file && file->identity.debug_grade == DEBUG_FULL ? file : NULL;
}

static int compare_members(const void *left, const void *right)
{
	const struct local_file *a = *(struct local_file *const *)left;
	const struct local_file *b = *(struct local_file *const *)right;

	return strcmp(a->package, b->package) ?: COMPARE(a->position, b->position);
}

bool local_files_sift(struct local_files *local, const struct file_filter *filter,
		      local_file_test *keeps, void *context, struct error *err)
{
	AUTO_ARRAY struct local_file_array packaged = { 0 }, of_one = { 0 };
	SCOPED(key_map_fini) struct key_map seen = { 0 };

	for (size_t i = 0; i < local->files.count; i++) {
		struct local_file *file = local->files.items[i];

		if (!matches(file, &(struct wanted){ .filter = filter }) ||
		    !(file = debuginfo_of(local, file)) || key_map_find(&seen, (uintptr_t)file))
			continue;
		if (!key_map_put(&seen, (uintptr_t)file, 0, err))
			return false;
		if (file->file)
			keeps(context, file->file);
		else if (file->package)
			array_push(&packaged, file);
		else if (!local_file_open(file, local->workspace, err))
			return fail_within(err, "%s", file->path);
		else if (!keeps(context, file->file))
			local_file_close(file);
	}
	array_sort(&packaged, compare_members);
	for (size_t i = 0; i < packaged.count; i++) {
		if (!array_add(&of_one, err, packaged.items[i]))
			return false;
		if (i + 1 < packaged.count &&
		    text_equal(packaged.items[i]->package, packaged.items[i + 1]->package))
			continue;
		if (!package_members_sift(&of_one, local->workspace, keeps, context, err))
			return false;
		of_one.count = 0;
	}
	return array_check(&packaged, err);
}
