#include "indexer/index/snapshot.h"

#include <fcntl.h>
#include <stdio.h>

#include "base/file.h"
#include "indexer/index/held_up_scan.h"
#include "indexer/index/sql.h"

static bool write_copy(struct index *index, const char *path, struct error *err)
{
	AUTO_SQL copy = sql_read(index, "VACUUM INTO ?", SQL_TEXT(path));
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

	if (fd < 0)
		return fail_errno(err, "cannot create %s", path);
	sql_next(&copy);
	return sql_check(&copy, err) &&
	       (fsync(fd) == 0 || fail_errno(err, "cannot write %s", path));
}

bool index_snapshot(struct index *index, const char *path, struct error *err)
{
	struct path unfinished, lock;

	if (!path_format(&unfinished, err, "%s.part-%d", path, getpid()) ||
	    !path_format(&lock, err, "%s.lock", path))
		return false;
	/* The log that a writer leaves beside its index would be applied to the snapshot. */
	if (file_is_same(path, index_path(index)) || access(lock.text, F_OK) == 0)
		return fail(err, ERR_BAD_REQUEST, "%s is an index that a server writes", path);
	if (index_lacks_held_up_scan(index))
		return fail(err, ERR_BUSY,
			    "a scan is held up, and the index has no room to tell replicas so");

	bool done =
		write_copy(index, unfinished.text, err) &&
		(rename(unfinished.text, path) == 0 || fail_errno(err, "cannot create %s", path));
	if (!done)
		unlink(unfinished.text);
	return done;
}
