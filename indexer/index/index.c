#include "indexer/index/index.h"

#include "base/log.h"
#include "indexer/index/probe.h"
#include "indexer/index/schema.h"
#include "indexer/index/writer.h"

enum {
	STEPS_BETWEEN_POLLS = 100000
};

static bool open_for_reading(struct index *index, struct error *err)
{
	struct probe found;

	if (!probe_index(index->path.text, &found, err))
		return false;
	index->inode = found.inode;
	index->files = index_look_at_files(index);
	if (found.verdict == PROBE_ABSENT)
		return fail(err, ERR_NOT_FOUND,
			    "it does not exist, and a --passive server cannot create it");
	return found.verdict == PROBE_OURS ||
	       fail(err, ERR_BAD_INPUT, "it is damaged, or not an index of relinfod");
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
	if (index->read_only)
		return open_for_reading(index, err);
	return index_open_writer(index, err) || err->kind == ERR_DISK_FULL;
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
	/* A program that is still reading it would do so last, and write no checksums. */
	index_checkpoint(index);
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
	struct connection *writer = index_lock_writer(index);

	if (!writer)
		return;
	sqlite3_wal_checkpoint_v2(writer->db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
	index_unlock_writer(index);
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
	struct index_files now = index_look_at_files(index);

	*replaced = now.inode != index->inode || index->displaced || was_upgraded(index) ||
		    (index->damaged && !stamp_equal(now.stamp, index->files.stamp));
	if (!*replaced)
		return !index->damaged ||
		       fail(err, ERR_BAD_INPUT,
			    "it is damaged, and a --passive server cannot rebuild it");
	if (!open_for_reading(index, err)) {
		index->displaced = true;
		return false;
	}

	LOCK_SCOPE(&index->readers_lock);
	index_retire_readers(index);
	index->damaged = index->displaced = false;
	return true;
}

bool index_is_sound(struct index *index)
{
	return !index->damaged && !index->displaced;
}

bool index_recover(struct index *index, struct error *err)
{
	LOCK_SCOPE(&index->writer_lock);

	pthread_mutex_lock(&index->readers_lock);
	bool done = index_open_writer(index, err);
	pthread_mutex_unlock(&index->readers_lock);
	return done;
}

/* Lets other processes in again. The connections of one process must agree on the place. */
static void move_log_index_to_file(struct index *index)
{
	LOCK_SCOPE(&index->readers_lock);
	struct error ignored;

	if (!index->borrowed_count && index_open_writer(index, &ignored))
		log_line(LOG_INFO, "the disk of the index has room again");
}

void index_watch(struct index *index)
{
	struct connection *writer = index_lock_writer(index);

	if (!writer)
		return;
	if (index->log_index_place == LOG_INDEX_IN_MEMORY && index_disk_has_room(index)) {
		move_log_index_to_file(index);
	} else if (index->files.log_size) {
		sqlite3_busy_timeout(writer->db, 0);
		sqlite3_wal_checkpoint_v2(writer->db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
		sqlite3_busy_timeout(writer->db, BUSY_TIMEOUT_MS);
	}
	index_unlock_writer(index);
}

bool index_is_suspect(struct index *index)
{
	return index->is_suspect;
}

void index_verify(struct index *index, int (*is_stopping)(void *context), void *context)
{
	struct connection *reader = index_borrow_reader(index);

	if (!reader)
		return;
	/* Or the pages in its cache would not be read. */
	sqlite3_db_release_memory(reader->db);
	sqlite3_progress_handler(reader->db, STEPS_BETWEEN_POLLS, is_stopping, context);
	if (status_is_damage(connection_check(reader, atomic_exchange(&index->is_suspect, false))))
		index->damaged = true;
	sqlite3_progress_handler(reader->db, 0, NULL, NULL);
	sqlite3_db_release_memory(reader->db);
	index_return_reader(index, reader);
}
