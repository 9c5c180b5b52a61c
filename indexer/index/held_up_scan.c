#include "indexer/index/held_up_scan.h"

#include "indexer/index/sql.h"

/*
 * The note is an announcement without a path or ids, which earlier versions pass over. If that
 * cannot be written, the writer's lock file gets a size, which takes no room.
 */

static bool is_noted(struct index *index, bool *noted, struct error *err)
{
	AUTO_SQL query = sql_read(index, "SELECT 1 FROM announcements WHERE path = ''");

	*noted = sql_next(&query);
	return sql_check(&query, err);
}

static bool write_note(struct index *index, bool is_held_up, struct error *err)
{
	bool noted;

	if (is_noted(index, &noted, err) && noted == is_held_up)
		return true;
	return sql_write_alone(
		index, err,
		is_held_up ? "INSERT OR IGNORE INTO announcements VALUES (NULL, '', 0, 0)"
			   : "DELETE FROM announcements WHERE path = ''");
}

bool index_note_held_up_scan(struct index *index, bool is_held_up, struct error *err)
{
	bool written = write_note(index, is_held_up, err), is_beside = is_held_up && !written;
	struct path lock;

	if (is_beside != index_lacks_held_up_scan(index) &&
	    (!path_format(&lock, err, "%s.lock", index->path.text) ||
	     truncate(lock.text, is_beside) != 0))
		return fail_errno(err, "cannot write %s.lock", index->path.text);
	return written || is_beside;
}

bool index_has_held_up_scan(struct index *index)
{
	struct error ignored;
	bool noted;

	/* In this order, as the writer moves the note into the index when there is room. */
	return index_lacks_held_up_scan(index) || !is_noted(index, &noted, &ignored) || noted;
}

bool index_lacks_held_up_scan(const struct index *index)
{
	struct error ignored;
	struct stat status;
	struct path lock;

	return path_format(&lock, &ignored, "%s.lock", index->path.text) &&
	       stat(lock.text, &status) == 0 && status.st_size;
}
