#include "indexer/index/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <time.h>

#include "base/log.h"
#include "indexer/index/probe.h"
#include "indexer/index/schema.h"

static const char *const suffixes[] = { "-wal", "-shm", "" };

/* A separate file, as closing any descriptor of the index itself would drop SQLite's locks. */
static bool become_only_writer(struct index *index, struct error *err)
{
	struct path lock;

	if (!path_format(&lock, err, "%s.lock", index->path.text) ||
	    !file_make_dirs(path_parent(lock.text).text, err))
		return false;
	/* The file may have been deleted with the index. */
	fd_close(&index->lock_fd);
	index->lock_fd = open(lock.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
	if (index->lock_fd < 0)
		return fail_errno(err, "cannot create %s", lock.text);
	if (flock(index->lock_fd, LOCK_EX | LOCK_NB) != 0)
		return fail(
			err, ERR_CONFLICT,
			"another relinfod is using it; a second server needs --passive or its own -d");
	return true;
}

static bool set_aside(const struct index *index, struct error *err)
{
	const char *path = index->path.text;
	struct path aside, from, to;

	for (int64_t stamp = time(NULL);; stamp++) {
		if (!path_format(&aside, err, "%s.damaged-%" PRId64, path, stamp))
			return false;
		if (access(aside.text, F_OK) != 0)
			break;
	}
	for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
		if (!path_format(&from, err, "%s%s", path, suffixes[i]) ||
		    !path_format(&to, err, "%s%s", aside.text, suffixes[i]))
			return false;
		if (rename(from.text, to.text) != 0 && errno != ENOENT)
			return fail_errno(err, "cannot set the damaged index aside");
	}
	log_line(LOG_WARNING, "the index is damaged: it is now %s, and will be rebuilt",
		 aside.text);
	return true;
}

/* All steps are one transaction, and the file's own header says the new format at once. */
static int upgrade(struct index *index)
{
	AUTO_BUFFER struct buffer script = { 0 };
	int format, status = connection_format(index->writer, &format);

	if (status != SQLITE_OK || format >= INDEX_FORMAT)
		return status;
	if (format)
		log_line(LOG_INFO, "upgrading the index from format %d to %d", format,
			 INDEX_FORMAT);
	buffer_printf(&script, "BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d;",
		      INDEX_APPLICATION_ID, INDEX_FORMAT);
	while (format < INDEX_FORMAT)
		buffer_append_text(&script, index_upgrades[format++]);
	buffer_append_text(&script, "COMMIT; PRAGMA wal_checkpoint(TRUNCATE);");
	return script.failed
		       ? SQLITE_NOMEM
		       : sqlite3_exec(index->writer->db, buffer_text(&script), NULL, NULL, NULL);
}

/* For an index from before there were any. It works without them, so the next start tries again. */
static int add_page_checksums(struct connection *writer)
{
	if (page_checksums_are_kept(writer->db))
		return SQLITE_OK;

	int status = connection_check(writer, true);
	if (status == SQLITE_OK)
		status = sqlite3_exec(writer->db, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)", NULL,
				      NULL, NULL);
	if (status == SQLITE_OK || status_is_damage(status))
		return status;
	log_line(LOG_WARNING, "cannot add checksums to the index: %s", sqlite3_errstr(status));
	return SQLITE_OK;
}

/* Without a checkpoint, which would write to a file that is damaged or no longer ours. */
static void close_writer(struct index *index)
{
	if (index->writer)
		sqlite3_db_config(index->writer->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
	connection_free(TAKE(index->writer));
}

static int connect_writer(struct index *index, enum log_index_place place)
{
	static const char settings[] =
		"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF;"
		"PRAGMA journal_size_limit = 16777216;"
		"SELECT * FROM totals;";
	int status;

	index->log_index_place = place;
	index->writer = index_connect(index, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, &status);
	if (!index->writer)
		return status;
	page_checksums_request(index->writer->db);
	/* Before the switch to WAL, so that a new file's header says whose it is from the start. */
	if ((status = upgrade(index)) == SQLITE_OK &&
	    (status = sqlite3_exec(index->writer->db, settings, NULL, NULL, NULL)) == SQLITE_OK)
		status = add_page_checksums(index->writer);
	if (status != SQLITE_OK)
		close_writer(index);
	return status;
}

static bool open_file(struct index *index, struct error *err)
{
	int status = connect_writer(index, LOG_INDEX_IN_FILE);

	if (status == SQLITE_IOERR && !index_disk_has_room(index) &&
	    (status = connect_writer(index, LOG_INDEX_IN_MEMORY)) == SQLITE_OK)
		log_line(LOG_WARNING, "the disk of the index is full: serving what is stored");
	index->damaged = status_is_damage(status);
	if (status == SQLITE_FULL || (status == SQLITE_IOERR && !index_disk_has_room(index)))
		return fail(err, ERR_DISK_FULL, "its disk is full");
	return status == SQLITE_OK || fail(err, ERR_IO, "%s", sqlite3_errstr(status));
}

/* Connections that are still borrowed keep the old files, and must share none with the new. */
static void remove_files(const struct index *index, size_t count)
{
	struct error ignored;
	struct path path;

	for (size_t i = 0; i < count; i++)
		if (path_format(&path, &ignored, "%s%s", index->path.text, suffixes[i]))
			unlink(path.text);
}

static bool open_found(struct index *index, struct error *err)
{
	struct index_files was = index->files, now = index_look_at_files(index);
	struct probe found;

	/* Asked again under the lock, since another server may have been creating it. */
	if (!become_only_writer(index, err) || !probe_index(index->path.text, &found, err))
		return false;
	if (found.verdict == PROBE_ELFUTILS)
		return fail(err, ERR_BAD_INPUT, "it belongs to elfutils' debuginfod");
	if (found.verdict == PROBE_ABSENT) {
		remove_files(index, COUNT_OF(suffixes));
		index->damaged = false;
	} else if (was.inode && was.inode != now.inode) {
		remove_files(index, COUNT_OF(suffixes) - 1);
		index->damaged = false;
	} else if (was.inode &&
		   (was.log_inode != now.log_inode || was.log_index_inode != now.log_index_inode)) {
		index->damaged = true;
	}
	index->is_suspect |= found.verdict == PROBE_OURS && (was.inode || now.log_size);
	index->damaged |= found.verdict == PROBE_DAMAGED;
	if (!index->damaged && open_file(index, err))
		return true;
	return index->damaged && set_aside(index, err) && open_file(index, err);
}

bool index_open_writer(struct index *index, struct error *err)
{
	index->displaced = true;
	index_retire_readers(index);
	close_writer(index);
	if (!open_found(index, err))
		return false;
	index->files = index_look_at_files(index);
	index->inode = index->files.inode;
	index->displaced = false;
	return true;
}
