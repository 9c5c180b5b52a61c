#include "indexer/index/compact.h"

#include "indexer/index/sql.h"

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
