#include "service/origin/origin.h"

#include <errno.h>
#include <fcntl.h>

#include "service/origin/command.h"

static bool is_file(const struct origin *origin)
{
	return origin->kind == ORIGIN_LOCAL || origin->kind == ORIGIN_UPLOAD;
}

static bool check(const struct origin *origin, bool if_unreachable)
{
	struct stat status;

	if (!is_file(origin))
		return true;
	if (stat(origin->path.text, &status) != 0)
		return if_unreachable && errno != ENOENT && errno != ENOTDIR;
	return stamp_equal(origin->stamp, stamp_of(&status));
}

bool origin_is_current(const struct origin *origin)
{
	return check(origin, false);
}

bool origin_may_be_current(const struct origin *origin)
{
	return check(origin, true);
}

bool origin_exists(const struct origin *origin)
{
	return !is_file(origin) || access(origin->path.text, F_OK) == 0;
}

struct origin origin_as_touched(const struct origin *origin)
{
	struct origin touched = *origin;
	struct stat status;

	if (is_file(origin) && stat(origin->path.text, &status) == 0 &&
	    (uint64_t)status.st_size == origin->stamp.size)
		touched.stamp = stamp_of(&status);
	return touched;
}

bool origin_check_quickly(const struct origin *origin, struct error *err)
{
	AUTO_CLOSE int fd = -1;
	struct stat status;

	if (origin->kind == ORIGIN_REPOSITORY)
		return true;
	return file_open_cached(origin->path.text, O_PATH, &fd, &status, err) &&
	       (stamp_equal(origin->stamp, stamp_of(&status)) ||
		fail(err, ERR_WOULD_BLOCK, "its package has changed"));
}

static bool open_file(const struct origin_opener *opener, const struct origin *origin,
		      enum lane lane, struct region *contents, struct error *err)
{
	const struct archive_rule *rule = scan_rules_archive(opener->rules, origin->path.text);
	const struct worker_config *config = &opener->workers->config;
	AUTO_CLOSE int fd = -1;
	struct stat status;

	if (!file_open(origin->path.text, &fd, &status, err))
		return false;
	if (!stamp_equal(origin->stamp, stamp_of(&status)))
		return fail(err, ERR_CONFLICT, "the file has changed");
	if (rule && rule->command)
		return command_unpack(rule->command, origin->path.text, &config->workspace,
				      (double)config->job_time,
				      pool_stop_fd(opener->workers->lanes[lane]), contents, err);
	*contents = (struct region){ TAKE_FD(fd), 0, origin->stamp.size };
	return true;
}

bool origin_open(const struct origin_opener *opener, const struct origin *origin, enum lane lane,
		 struct region *contents, struct byte_supplier **supplier, struct error *err)
{
	if (origin->kind == ORIGIN_REPOSITORY)
		return read_package_open(opener->remote, origin, contents, supplier, err);
	return origin->kind == ORIGIN_UPSTREAM
		       ? federation_open(opener->federation, origin, contents, err)
		       : open_file(opener, origin, lane, contents, err);
}
