#include "indexer/index/probe.h"

#include <errno.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "indexer/index/page_checksums.h"
#include "indexer/index/schema.h"

DEFINE_AUTO_FREE(sqlite3, sqlite3_close)
DEFINE_AUTO_FREE(sqlite3_stmt, sqlite3_finalize)

static int query_number(sqlite3 *db, const char *text, int64_t *number)
{
	AUTO(sqlite3_finalize) sqlite3_stmt *statement = NULL;
	int status = sqlite3_prepare_v2(db, text, -1, &statement, NULL);

	if (status == SQLITE_OK && (status = sqlite3_step(statement)) == SQLITE_ROW) {
		*number = sqlite3_column_int64(statement, 0);
		return SQLITE_OK;
	}
	return status;
}

/* "immutable" takes no locks and makes no -shm file, at the price of not seeing the log. */
static int open_untouched(const char *path, sqlite3 **db)
{
	AUTO_BUFFER struct buffer uri = { 0 };

	buffer_append_text(&uri, "file:");
	for (const char *at = path; *at; at++)
		buffer_printf(&uri, "%%%02x", (unsigned char)*at);
	buffer_append_text(&uri, "?immutable=1");
	return uri.failed ? SQLITE_NOMEM
			  : sqlite3_open_v2(buffer_text(&uri), db,
					    SQLITE_OPEN_READONLY | SQLITE_OPEN_URI,
					    page_checksums_vfs(LOG_INDEX_IN_FILE));
}

bool probe_index(const char *path, struct probe *probe, struct error *err)
{
	AUTO(sqlite3_close) sqlite3 *db = NULL;
	int64_t application = 0, format = 0, tables = 0, elfutils_tables = 0;
	struct stat file;

	*probe = (struct probe){ .verdict = PROBE_ABSENT };
	if (stat(path, &file) != 0)
		return errno == ENOENT || fail_errno(err, "cannot open it");
	if (!S_ISREG(file.st_mode))
		return fail(err, ERR_BAD_INPUT, "not a regular file");
	probe->inode = file.st_ino;
	if (!file.st_size)
		return true;

	int status = open_untouched(path, &db);
	/* In the middle of a checkpoint the file alone can be shorter than its header says. */
	if (status == SQLITE_OK)
		status = sqlite3_exec(db, "PRAGMA writable_schema = ON", NULL, NULL, NULL);
	if (status == SQLITE_OK)
		status = query_number(db, "PRAGMA application_id", &application);
	if (status == SQLITE_OK)
		status = query_number(db, "PRAGMA user_version", &format);
	if (status == SQLITE_OK && application == INDEX_APPLICATION_ID) {
		probe->verdict = format >= 1 ? PROBE_OURS : PROBE_DAMAGED;
		return format <= INDEX_FORMAT ||
		       fail(err, ERR_UNSUPPORTED,
			    "it has format %" PRId64
			    ", from a newer relinfod; this one knows format %d",
			    format, INDEX_FORMAT);
	}
	if (status == SQLITE_OK)
		status = query_number(db, "SELECT count(*) FROM sqlite_master", &tables);
	if (status == SQLITE_OK)
		status = query_number(
			db, "SELECT count(*) FROM sqlite_master WHERE name GLOB 'buildids[0-9]*'",
			&elfutils_tables);

	if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB) {
		probe->verdict = PROBE_DAMAGED;
		return true;
	}
	if (status != SQLITE_OK)
		return fail(err, ERR_IO, "%s", sqlite3_errstr(status));
	/* Until its first checkpoint, all tables of a running debuginfod are in its log. */
	probe->verdict = PROBE_ELFUTILS;
	return elfutils_tables || !tables ||
	       fail(err, ERR_BAD_INPUT, "it is a database of some other program");
}
