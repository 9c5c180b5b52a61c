#include "indexer/package/rpm_files.h"

#include <sys/stat.h>

enum {
	FLAG_GHOST = 1 << 6,
	/* More than honest values can describe within the largest header. */
	FILES_MAX = 4 << 20,
};

enum column {
	BASE,
	DIR_INDEX,
	SIZE,
	MODE,
	MTIME,
	FLAGS,
	DEVICE,
	INODE,
	COLUMN_COUNT,
};

static const enum rpm_tag column_tags[COLUMN_COUNT] = {
	[BASE] = RPM_TAG_BASE_NAMES,      [DIR_INDEX] = RPM_TAG_DIR_INDEXES,
	[SIZE] = RPM_TAG_LONG_FILE_SIZES, [MODE] = RPM_TAG_FILE_MODES,
	[MTIME] = RPM_TAG_FILE_MTIMES,    [FLAGS] = RPM_TAG_FILE_FLAGS,
	[DEVICE] = RPM_TAG_FILE_DEVICES,  [INODE] = RPM_TAG_FILE_INODES,
};

static bool list_dirs(const struct rpm_header *header, struct string_array *dirs, struct error *err)
{
	struct rpm_values names = rpm_header_values(header, RPM_TAG_DIR_NAMES);

	while (names.count) {
		const char *name = rpm_next_string(&names);

		array_push(dirs, name);
	}
	return (!names.cursor.failed || cursor_error(&names.cursor, err, "bad list of folders")) &&
	       array_check(dirs, err);
}

static bool read_file(struct rpm_values columns[COLUMN_COUNT], const struct string_array *dirs,
		      struct rpm_file *file, struct error *err)
{
	uint64_t dir = rpm_next_number(&columns[DIR_INDEX]);

	file->base = rpm_next_string(&columns[BASE]);
	file->size = rpm_next_number(&columns[SIZE]);
	file->mode = (uint32_t)rpm_next_number(&columns[MODE]);
	file->mtime = (uint32_t)rpm_next_number(&columns[MTIME]);
	file->ghost = rpm_next_number(&columns[FLAGS]) & FLAG_GHOST;
	/* Without these there are no hard links. */
	file->device = columns[DEVICE].count ? (uint32_t)rpm_next_number(&columns[DEVICE]) : 0;
	file->inode = columns[INODE].count ? (uint32_t)rpm_next_number(&columns[INODE]) : 0;

	columns[DIR_INDEX].cursor.failed |= dir >= dirs->count;
	for (int i = 0; i < COLUMN_COUNT; i++)
		if (columns[i].cursor.failed)
			return fail(err, ERR_BAD_INPUT, "rpm header: bad value of tag %d",
				    column_tags[i]);
	file->dir = dirs->items[dir];
	return true;
}

struct link {
	uint64_t identity; /* device and inode */
	uint32_t number;
};

static int compare_links(const void *left, const void *right)
{
	const struct link *a = left, *b = right;

	return COMPARE(a->identity, b->identity) ?: COMPARE(a->number, b->number);
}

static bool find_holders(struct rpm_file *files, uint32_t count, struct error *err)
{
	AUTO_FREE struct link *links = calloc(count + 1, sizeof *links);
	size_t used = 0;

	if (!links)
		return fail_no_memory(err);
	for (uint32_t i = 0; i < count; i++) {
		files[i].holder = i;
		if (S_ISREG(files[i].mode) && !files[i].ghost && files[i].inode)
			links[used++] =
				(struct link){ (uint64_t)files[i].device << 32 | files[i].inode,
					       i };
	}
	qsort(links, used, sizeof *links, compare_links);
	for (size_t i = used; i-- > 1;)
		if (links[i - 1].identity == links[i].identity)
			files[links[i - 1].number].holder = files[links[i].number].holder;
	return true;
}

bool rpm_list_files(const struct rpm_header *header, struct rpm_file_array *files,
		    struct error *err)
{
	AUTO_ARRAY struct string_array dirs = { 0 };
	struct rpm_values columns[COLUMN_COUNT];

	for (int i = 0; i < COLUMN_COUNT; i++)
		columns[i] = rpm_header_values(header, column_tags[i]);
	if (!columns[SIZE].count)
		columns[SIZE] = rpm_header_values(header, RPM_TAG_FILE_SIZES);
	if (columns[BASE].count > FILES_MAX ||
	    rpm_header_values(header, RPM_TAG_DIR_NAMES).count > FILES_MAX)
		return fail(err, ERR_BAD_INPUT, "rpm header: it lists more than %d files",
			    FILES_MAX);
	if (!list_dirs(header, &dirs, err))
		return false;
	while (columns[BASE].count || columns[BASE].cursor.failed) {
		struct rpm_file file = { 0 };

		if (!read_file(columns, &dirs, &file, err))
			return false;
		array_push(files, file);
	}
	return array_check(files, err) && find_holders(files->items, (uint32_t)files->count, err);
}
