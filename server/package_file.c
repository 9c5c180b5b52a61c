#include "server/package_file.h"

#include "indexer/package/command.h"
#include "server/workers/pool.h"

bool package_file_open(struct server *server, enum lane lane, const char *path, struct stamp stamp,
		       struct region *contents, struct error *err)
{
	const struct archive_rule *rule = scan_rules_archive(&server->options->rules, path);
	AUTO_CLOSE int fd = -1;
	struct stat status;

	if (!file_open(path, &fd, &status, err))
		return false;
	if (!stamp_equal(stamp, stamp_of(&status)))
		return fail(err, ERR_CONFLICT, "the file has changed");
	if (rule && rule->command)
		return command_unpack(rule->command, path, &server->workspace,
				      (double)server->options->job_time,
				      pool_stop_fd(server->pools[lane]), contents, err);
	*contents = (struct region){ TAKE_FD(fd), 0, stamp.size };
	return true;
}
