#include "service/scan/folders.h"

#include <errno.h>
#include <fts.h>

/* False for a shortage. */
static bool report(struct folder_visitor *visitor, const char *path, int code)
{
	char text[128];
	struct error cause;

	visitor->unreadable(visitor, path, strerror_r(code, text, sizeof text));
	errno = code;
	error_set_errno(&cause, "%s", path);
	return !error_is_shortage(&cause);
}

static bool visit_file(const FTSENT *file, const struct scan_rules *rules,
		       struct folder_visitor *visitor)
{
	const char *path = file->fts_path;
	struct path resolved;

	/* So that a file with many links to it is scanned once. */
	if (rules->follow_links && realpath(path, resolved.text))
		path = resolved.text;
	if (!scan_rules_allow(rules, path) ||
	    !(rules->loose_files || scan_rules_archive(rules, path)))
		return true;
	return visitor->file(visitor, path, stamp_of(file->fts_statp));
}

static bool should_enter(const FTSENT *folder, const struct scan_rules *rules,
			 const struct stat *avoid)
{
	if (rules->limits_depth && (uint64_t)folder->fts_level >= rules->max_depth)
		return false;
	return folder->fts_statp->st_ino != avoid->st_ino ||
	       folder->fts_statp->st_dev != avoid->st_dev;
}

bool folders_search(const char *root, const struct scan_rules *rules, const char *skipped,
		    struct folder_visitor *visitor)
{
	struct stat avoid = { 0 };
	struct path start;
	AUTO(fts_close) FTS *walk = NULL;
	bool is_whole = true;

	if (skipped)
		stat(skipped, &avoid);
	if (realpath(root, start.text))
		walk = file_walk(start.text, rules->follow_links ? FTS_LOGICAL : FTS_PHYSICAL);
	if (!walk)
		return report(visitor, root, errno);

	FTSENT *file;
	while (errno = 0, file = fts_read(walk)) {
		int type = file->fts_info;

		if (type == FTS_D && !should_enter(file, rules, &avoid))
			fts_set(walk, file, FTS_SKIP);
		else if ((type == FTS_DNR || type == FTS_ERR || type == FTS_NS) &&
			 file->fts_errno != ENOENT)
			is_whole &= report(visitor, file->fts_path, file->fts_errno);
		else if (type == FTS_F && !visit_file(file, rules, visitor))
			break;
	}
	if (!file && errno)
		is_whole &= report(visitor, root, errno);
	return is_whole;
}
