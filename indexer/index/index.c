#include "indexer/index/index.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <time.h>

#include "base/file.h"
#include "base/log.h"
#include "indexer/index/connections.h"
#include "indexer/index/probe.h"
#include "indexer/index/schema.h"

bool index_is_damaged(struct index *index)
{
	return index->damaged;
}

/* A separate file, as closing any descriptor of the index itself would drop SQLite's locks. */
static bool become_only_writer(struct index *index, struct error *err)
{
	struct path lock;

	if (!path_format(&lock, err, "%s.lock", index->path.text) ||
	    !file_make_dirs(path_parent(lock.text).text, err))
		return false;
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
	static const char *const suffixes[] = { "-wal", "-shm", "" };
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

static bool open_writer(struct index *index, struct error *err)
{
	static const char settings[] =
		"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF;"
		"PRAGMA journal_size_limit = 16777216;"
		"SELECT * FROM totals;";
	int status;

	index->writer = index_connect(index, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, &status);
	/* Before the switch to WAL, so that a new file's header says whose it is from the start. */
	if (index->writer && (status = upgrade(index)) == SQLITE_OK)
		status = sqlite3_exec(index->writer->db, settings, NULL, NULL, NULL);
	index->damaged = status == SQLITE_CORRUPT || status == SQLITE_NOTADB;
	return status == SQLITE_OK || fail(err, ERR_IO, "%s", sqlite3_errstr(status));
}

bool index_recover(struct index *index, struct error *err)
{
	if (index->read_only)
		return fail(err, ERR_BAD_INPUT,
			    "the index is damaged, and a --passive server cannot rebuild it");

	LOCK_SCOPE(&index->writer_lock);
	pthread_mutex_lock(&index->readers_lock);
	index_retire_readers(index);
	if (index->writer)
		sqlite3_db_config(index->writer->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
	connection_free(TAKE(index->writer));

	bool done = set_aside(index, err) && open_writer(index, err);
	pthread_mutex_unlock(&index->readers_lock);
	return done;
}

static bool open_for_reading(struct index *index, struct error *err)
{
	struct probe found;

	if (!probe_index(index->path.text, &found, err))
		return false;
	index->inode = found.inode;
	if (found.verdict == PROBE_ABSENT)
		return fail(err, ERR_NOT_FOUND,
			    "it does not exist, and a --passive server cannot create it");
	return found.verdict == PROBE_OURS ||
	       fail(err, ERR_BAD_INPUT, "it is damaged, or not an index of relinfod");
}

static bool open_for_writing(struct index *index, struct error *err)
{
	struct probe found;

	/* Asked again under the lock, since another server may have been creating it. */
	if (!become_only_writer(index, err) || !probe_index(index->path.text, &found, err))
		return false;
	if (found.verdict == PROBE_ELFUTILS)
		return fail(err, ERR_BAD_INPUT, "it belongs to elfutils' debuginfod");
	if (found.verdict != PROBE_DAMAGED && open_writer(index, err))
		return true;
	return (found.verdict == PROBE_DAMAGED || index->damaged) && index_recover(index, err);
}

static bool open_index(struct index *index, const char *path, struct error *err)
{
	struct probe found;

	if (!probe_index(path, &found, err) ||
	    !path_format(&index->path, err, "%s%s", path,
			 found.verdict == PROBE_ELFUTILS ? ".relinfod" : ""))
		return false;
	if (found.verdict == PROBE_ELFUTILS)
		log_line(LOG_INFO,
			 "%s is an index of elfutils' debuginfod: leaving it alone, and using %s",
			 path, index->path.text);
	return index->read_only ? open_for_reading(index, err) : open_for_writing(index, err);
}

bool index_new(const char *path, bool read_only, struct index **out, struct error *err)
{
	AUTO(index_free) struct index *index = calloc(1, sizeof *index);

	if (!index)
		return fail_no_memory(err);
	index->read_only = read_only;
	index->lock_fd = -1;
	pthread_mutex_init(&index->writer_lock, NULL);
	pthread_mutex_init(&index->readers_lock, NULL);
	if (!open_index(index, path, err))
		return fail_within(err, "index %s", path);
	*out = TAKE(index);
	return true;
}

void index_free(struct index *index)
{
	if (!index)
		return;
	index_retire_readers(index);
	connection_free(index->writer);
	fd_close(&index->lock_fd);
	free(index);
}

const char *index_path(const struct index *index)
{
	return index->path.text;
}

void index_checkpoint(struct index *index)
{
	LOCK_SCOPE(&index->writer_lock);

	if (index->writer)
		sqlite3_wal_checkpoint_v2(index->writer->db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL,
					  NULL);
}

bool index_compact(struct index *index, struct error *err)
{
	struct connection *writer = index_lock_writer(index);

	if (!writer)
		return fail(err, ERR_IO, "the index cannot be written");

	int status = sqlite3_exec(writer->db, "VACUUM", NULL, NULL, NULL);
	index_unlock_writer(index);
	if (status != SQLITE_OK)
		return fail(err, ERR_IO, "%s", sqlite3_errstr(status));
	index_checkpoint(index);
	return true;
}

/* Whether the writer has made the tables for which our connections have stand-ins. */
static bool was_upgraded(struct index *index)
{
	struct connection *reader = index_borrow_reader(index);
	int format;
	bool upgraded = reader && reader->has_stand_ins &&
			connection_format(reader, &format) == SQLITE_OK && format >= INDEX_FORMAT;

	if (reader)
		index_return_reader(index, reader);
	return upgraded;
}

bool index_follow_replacement(struct index *index, bool *replaced, struct error *err)
{
	struct stat status;

	*replaced = (stat(index->path.text, &status) == 0 && status.st_ino != index->inode) ||
		    was_upgraded(index);
	if (!*replaced)
		return true;
	if (!open_for_reading(index, err))
		return fail_within(err, "the new index %s", index->path.text);

	LOCK_SCOPE(&index->readers_lock);
	index_retire_readers(index);
	index->damaged = false;
	return true;
}
