#include "indexer/package/declared_ids.h"

#include <limits.h>

#include "base/text.h"
#include "indexer/package/control.h"
#include "indexer/package/payload.h"
#include "indexer/package/rpm_files.h"

/* A word that is no build id is passed over: the scan will find what is really there. */
static void add_id(struct build_id_array *ids, const char *hex, size_t length)
{
	struct build_id id = { 0 };
	struct build_id_text word;
	struct error ignored;

	text_copy(word.text, sizeof word.text, hex, length);
	if (length < sizeof word.text && build_id_parse(word.text, &id, &ignored))
		array_push(ids, id);
}

static bool list_deb(struct region package, struct build_id_array *ids, struct error *err)
{
	SCOPED(deb822_fini) struct deb822 control = { 0 };

	if (!control_read(package, &control, err))
		return false;
	for (const char *rest = deb822_get(&control, "Build-Ids");
	     *(rest += strspn(rest, DEB822_SPACES));) {
		size_t length = strcspn(rest, DEB822_SPACES);

		add_id(ids, rest, length);
		rest += length;
	}
	return true;
}

/* Links such as /usr/lib/debug/.build-id/ab/cdef.debug, which packages of executables have too. */
static void add_id_of_link(struct build_id_array *ids, const struct rpm_file *file)
{
	static const char folder[] = "/.build-id/";
	const char *found = memmem(file->dir, strnlen(file->dir, PATH_MAX), folder, strlen(folder));
	char hex[sizeof(struct build_id_text) + 1];

	if (!found || strnlen(found, sizeof "/.build-id/ab/") != strlen("/.build-id/ab/"))
		return;
	text_copy(hex, sizeof hex, found + strlen(folder), 2);
	text_copy(hex + 2, sizeof hex - 2, file->base, strcspn(file->base, "."));
	add_id(ids, hex, strlen(hex));
}

static bool list_rpm(struct region package, struct build_id_array *ids, struct error *err)
{
	SCOPED(rpm_header_fini) struct rpm_header header = { 0 };
	AUTO_ARRAY struct rpm_file_array files = { 0 };

	if (!rpm_header_init(&header, package, err) || !rpm_list_files(&header, &files, err))
		return false;
	ARRAY_FOREACH(each, &files)
		add_id_of_link(ids, each);

	struct rpm_values names = rpm_header_values(&header, RPM_TAG_PROVIDE_NAMES);
	struct rpm_values versions = rpm_header_values(&header, RPM_TAG_PROVIDE_VERSIONS);
	while (names.count) {
		const char *version = rpm_next_string(&versions);

		if (text_equal(rpm_next_string(&names), "debuginfo(build-id)"))
			add_id(ids, version, strlen(version));
	}
	return true;
}

static int compare_ids(const void *left, const void *right)
{
	const struct build_id *a = left, *b = right;

	return a->size != b->size ? a->size - b->size : memcmp(a->data, b->data, a->size);
}

static void drop_repeats(struct build_id_array *ids)
{
	struct build_id *all = ids->items;
	size_t count = ids->count, kept = 1;

	if (!count)
		return;
	qsort(all, count, sizeof *all, compare_ids);
	for (size_t i = 1; i < count; i++)
		if (!build_id_equal(&all[i], &all[kept - 1]))
			all[kept++] = all[i];
	ids->count = kept;
}

bool package_declared_ids(struct region package, struct build_id_array *ids, struct error *err)
{
	enum wrapping wrapping;

	if (!wrapping_detect(package, &wrapping, err) ||
	    (wrapping == WRAPPING_DEB && !list_deb(package, ids, err)) ||
	    (wrapping == WRAPPING_RPM && !list_rpm(package, ids, err)) || !array_check(ids, err))
		return false;
	drop_repeats(ids);
	return true;
}
