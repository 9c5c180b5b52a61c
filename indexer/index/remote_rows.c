#include "indexer/index/remote_rows.h"

#include "base/key_map.h"
#include "base/text.h"

void row_read_remote(struct sql *row, struct remote_package *package)
{
	package->id = sql_int(row);
	package->file.size = (uint64_t)sql_int(row);
	checksum_from_bytes(sql_blob(row), &package->file.checksum);
	package->role = (enum package_role)sql_int(row);
	TEXT_SET(package->name, sql_text(row));
	package->build = hash_text(0, sql_text(row));
	package->is_wanted = sql_int(row);
	TEXT_SET(package->failure, sql_text(row));
	package->failures = (uint64_t)sql_int(row);
	package->retry_at = sql_int(row);
	package->dropped_at = sql_int(row);
	TEXT_SET(package->kept.text, sql_text(row));
	TEXT_SET(package->file.base.text, sql_text(row));
	TEXT_SET(package->file.path, sql_text(row));
	package->repository = hash_text(0, sql_text(row));
	package->needs_signature = sql_int(row);
	TEXT_SET(package->arch.text, sql_text(row));
	row_read_origin(row, &package->origin);
}
