#include "cli/export_record.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>

#include "base/text.h"
#include "indexer/digest.h"

#define HEADING_START "relinfo-export 1 "

static uint64_t digest_of(const char *path, struct stamp stamp)
{
	const uint64_t parts[] = { content_of_bytes(BYTES_OF_TEXT(path)).digest, stamp.size,
				   (uint64_t)stamp.mtime_ns };

	return content_of_bytes(BYTES_OF(parts)).digest;
}

static bool read_lines(struct export_record *record, char *text, enum view view, struct error *err)
{
	const char *heading = strsep(&text, "\n");
	uint64_t relocator, digest;

	if (!text_starts_with(heading, HEADING_START))
		return fail(err, ERR_UNSUPPORTED, "it is not of a format that this relinfo knows");
	if (!text_equal(heading + strlen(HEADING_START), view_name(view)))
		return fail(err, ERR_BAD_REQUEST,
			    "this tree holds the %.20s view; export the %s view to another folder",
			    heading + strlen(HEADING_START), view_name(view));
	for (char *line; (line = strsep(&text, "\n"));)
		if (text_parse_decimal(strsep(&line, " "), &relocator) &&
		    relocator == RELOCATOR_VERSION && line && text_parse_address(line, &digest) &&
		    digest && !key_map_put(&record->done, digest, 0, err))
			return false;
	return true;
}

static bool load(struct export_record *record, const char *path, enum view view, struct error *err)
{
	AUTO_BUFFER struct buffer text = { 0 };

	record->fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (record->fd < 0 || flock(record->fd, LOCK_EX) != 0)
		return fail_errno(err, "cannot open it");
	if (!file_read(path, GIB, &text, err))
		return false;
	if (text.size)
		return read_lines(record, (char *)text.data, view, err);
	buffer_printf(&text, HEADING_START "%s\n", view_name(view));
	return buffer_check(&text, err) && fd_write(record->fd, buffer_bytes(&text), err);
}

bool export_record_init(struct export_record *record, const char *dir, enum view view,
			struct error *err)
{
	struct path path;

	*record = (struct export_record){ .fd = -1 };
	return file_make_dirs(dir, err) && path_format(&path, err, "%s/.relinfo-export", dir) &&
	       (load(record, path.text, view, err) || fail_within(err, "%s", path.text));
}

void export_record_fini(struct export_record *record)
{
	fd_close(&record->fd);
	key_map_fini(&record->done);
}

bool export_record_has(const struct export_record *record, const char *path, struct stamp stamp)
{
	return key_map_find(&record->done, digest_of(path, stamp));
}

bool export_record_add(struct export_record *record, const char *path, struct stamp stamp,
		       struct error *err)
{
	char line[32];
	int length = snprintf(line, sizeof line, "%d %016" PRIx64 "\n", RELOCATOR_VERSION,
			      digest_of(path, stamp));

	return fd_write(record->fd, BYTES(line, (size_t)length), err);
}
