#include "indexer/index/remote_rows.h"

#include "base/key_map.h"
#include "base/text.h"

#define READ_TEXT(row, field) text_copy(field, sizeof(field), sql_text(row), SIZE_MAX)

void row_read_remote(struct sql *row, struct remote_package *package)
{
	package->id = sql_int(row);
	package->file.size = (uint64_t)sql_int(row);
	checksum_from_bytes(sql_blob(row), &package->file.checksum);
	package->role = (enum package_role)sql_int(row);
	READ_TEXT(row, package->name);
	package->build = hash_text(0, sql_text(row));
	package->is_wanted = sql_int(row);
	READ_TEXT(row, package->failure);
	package->failures = (uint64_t)sql_int(row);
	package->retry_at = sql_int(row);
	package->dropped_at = sql_int(row);
	READ_TEXT(row, package->kept.text);
	READ_TEXT(row, package->file.base.text);
	READ_TEXT(row, package->file.path);
	package->repository = hash_text(0, sql_text(row));
	package->needs_signature = sql_int(row);
	READ_TEXT(row, package->arch.text);
	row_read_origin(row, &package->origin);
}
