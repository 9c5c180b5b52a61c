#include "service/scan/upload.h"

#include <fcntl.h>
#include <fts.h>
#include <sys/file.h>

#include "base/text.h"
#include "indexer/index/problems.h"
#include "service/scan/scan_file.h"

bool upload_check_name(const struct scan_rules *rules, const char *name, struct error *err)
{
	AUTO_BUFFER struct buffer printable = { 0 };

	text_append_printable(&printable, name);
	if (!buffer_check(&printable, err))
		return false;
	if (*name == '.' || strchr(name, '/') || strlen(name) > NAME_MAX ||
	    !text_equal(name, buffer_text(&printable)))
		return fail(
			err, ERR_BAD_REQUEST,
			"a package's name has at most %d bytes, no slash or control character, and no dot in front",
			NAME_MAX);
	return rules->loose_files || scan_rules_archive(rules, name) ||
	       fail(err, ERR_UNSUPPORTED, "this server does not scan files named like %s", name);
}

/* From the folder and not the index, so that deleting an upload makes room at once. */
static bool measure_uploads(const char *dir, uint64_t *total, struct error *err)
{
	AUTO(fts_close)
	FTS *walk = file_walk(dir, FTS_PHYSICAL);

	if (!walk)
		return fail_errno(err, "cannot read --upload-dir");
	for (const FTSENT *file; (file = fts_read(walk));)
		if (file->fts_info == FTS_F)
			*total += (uint64_t)file->fts_statp->st_size;
	return true;
}

bool upload_check_room(const struct scan_context *scan, const char *name, uint64_t size,
		       uint64_t arriving, struct error *err)
{
	uint64_t limit = scan->config->total_upload_size, kept = 0;
	struct stat earlier;
	struct path path;

	if (!path_format(&path, err, "%s/%s", scan->upload_dir.text, name))
		return false;
	/* The same bytes succeed again, and others conflict: neither is kept. */
	if (stat(path.text, &earlier) == 0 && size <= (uint64_t)earlier.st_size)
		return true;
	if (!measure_uploads(scan->upload_dir.text, &kept, err))
		return false;
	if (kept + size > limit)
		return fail(
			err, ERR_TOO_LARGE,
			"the uploads take %s, and with this one more than --max-total-upload-size (%s)",
			text_of_size(kept).text, text_of_size(limit).text);
	return kept + size + arriving <= limit ||
	       fail(err, ERR_BUSY,
		    "other uploads that are arriving fill --max-total-upload-size (%s)",
		    text_of_size(limit).text);
}

/* Once this returns, the package outlasts a power cut. */
static bool keep_upload(int upload, int folder, const char *path, bool *is_new, struct error *err)
{
	/* The index ranks uploads by this time, so it must follow the order of their serving. */
	struct timespec now[2] = { { .tv_nsec = UTIME_OMIT } };
	bool same = true;

	clock_gettime(CLOCK_REALTIME, &now[1]);
	if (futimens(upload, now) != 0 || fsync(upload) != 0)
		return fail_errno(err, "cannot write the upload");
	*is_new = file_publish(upload, path, FILE_KEEP_EXISTING, err);
	if (!*is_new && (err->kind != ERR_CONFLICT || !file_compare(upload, path, &same, err)))
		return false;
	if (!same)
		return fail(err, ERR_CONFLICT, "%s has been uploaded before, with other bytes",
			    text_base_name(path));
	return fsync(folder) == 0 || fail_errno(err, "cannot write the upload");
}

static int compare_ids(const void *left, const void *right)
{
	return strcmp(build_id_format(left).text, build_id_format(right).text);
}

/* Fills `answer`, or fails if the package as a whole is no good. */
static bool scan_upload(struct scan_context *scan, const char *path, cJSON *answer,
			struct error *err)
{
	AUTO_ARRAY struct build_id_array ids = { 0 };
	cJSON *listed_ids = cJSON_AddArrayToObject(answer, "build_ids");
	cJSON *problems = cJSON_AddArrayToObject(answer, "problems");
	struct origin origin;
	struct file_scan file = { &origin, LANE_FILES };
	struct stat status;

	if (stat(path, &status) != 0)
		return fail_errno(err, "cannot find the upload");
	scan_file_describe(scan, path, stamp_of(&status), &origin);
	if (!scan_file_run(scan, &file, err) ||
	    !index_list_build_ids(scan->index, path, &ids, err) ||
	    !index_list_package_problems(scan->index, path, problems, err))
		return false;
	scan_state_advance(&scan->state, &(struct scan_status){ .changes = 1 });
	array_sort(&ids, compare_ids);
	for (size_t i = 0; listed_ids && i < ids.count; i++)
		json_append_text(listed_ids, build_id_format(&ids.items[i]).text);
	if (ids.count || file.split_unit_count)
		return true;

	const cJSON *first = cJSON_GetArrayItem(problems, 0);
	if (first && !json_get_text(first, "member"))
		return fail(err, ERR_BAD_INPUT, "%s", json_get_text(first, "reason"));
	return !origin.loose ||
	       fail(err, ERR_BAD_INPUT,
		    "neither a package, by its name, nor an ELF file with a build id");
}

bool upload_accept(struct scanner *scanner, const char *name, int fd, bool *is_new, cJSON *answer,
		   struct error *err)
{
	const char *dir = scanner->context.upload_dir.text;
	struct stat status;
	struct path path;

	/* Uploads take turns from here on; closing the folder ends ours. */
	AUTO_CLOSE int folder = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0 || flock(folder, LOCK_EX) != 0 || fstat(fd, &status) != 0)
		return fail_errno(err, "cannot use --upload-dir");
	if (!path_format(&path, err, "%s/%s", dir, name) ||
	    !upload_check_room(&scanner->context, name, (uint64_t)status.st_size, 0, err) ||
	    !keep_upload(fd, folder, path.text, is_new, err))
		return false;

	json_add_text(answer, "name", name);
	if (scan_upload(&scanner->context, path.text, answer, err))
		return true;
	/* It was never acknowledged, and must not keep its name from a good package. */
	if (*is_new) {
		unlink(path.text);
		scanner_request(scanner, CHORE_RETRY);
	}
	return fail_within(err, "%s", name);
}
