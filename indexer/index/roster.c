#include "indexer/index/roster.h"

#include "indexer/digest.h"
#include "indexer/index/sql.h"

struct roster_slot {
	uint64_t digest;
	int64_t id; /* 0: free */
};

static uint64_t digest_of(const struct package *package)
{
	const uint64_t parts[] = {
		content_of_bytes(BYTES(package->path, strlen(package->path))).digest,
		package->stamp.size,
		(uint64_t)package->stamp.mtime_ns,
		package->loose,
	};

	return content_of_bytes(BYTES_OF(parts)).digest;
}

/* The slot that has `digest`, or else the free one where it belongs. */
static struct roster_slot *slot_for(const struct roster *roster, uint64_t digest)
{
	size_t at = digest % roster->slot_count;

	while (roster->slots[at].id && roster->slots[at].digest != digest)
		at = (at + 1) % roster->slot_count;
	return &roster->slots[at];
}

bool roster_init(struct roster *roster, struct index *index, struct error *err)
{
	struct index_totals totals;

	*roster = (struct roster){ 0 };
	if (!index_totals(index, &totals, err))
		return false;

	uint64_t room = totals.packages + totals.loose_files;
	roster->slots = room < SIZE_MAX / 4 ? calloc(2 * room + 1, sizeof *roster->slots) : NULL;
	if (!roster->slots)
		return fail_no_memory(err);
	roster->slot_count = 2 * room + 1;

	SCOPED(sql_fini)
	struct sql query = sql_read(
		index, "SELECT id, path, size, mtime_ns, loose FROM packages WHERE recipe IS NULL");
	for (; room && sql_next(&query); room--) {
		struct package package = { .id = sql_int(&query) };

		package.path = sql_text(&query);
		package.stamp.size = (uint64_t)sql_int(&query);
		package.stamp.mtime_ns = sql_int(&query);
		package.loose = sql_int(&query);

		uint64_t digest = digest_of(&package);
		*slot_for(roster, digest) = (struct roster_slot){ digest, package.id };
	}
	return sql_check(&query, err);
}

void roster_fini(struct roster *roster)
{
	free(roster->slots);
	*roster = (struct roster){ 0 };
}

int64_t roster_find(const struct roster *roster, const struct package *package)
{
	return roster->slot_count ? slot_for(roster, digest_of(package))->id : 0;
}
