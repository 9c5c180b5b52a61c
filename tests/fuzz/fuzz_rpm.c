/* An rpm: its header, and its payload in either form of cpio. Some seeds are other packages. */
#include "tests/fuzz/fuzz.h"

#include "indexer/package/declared_ids.h"
#include "indexer/package/provenance.h"
#include "indexer/package/walk.h"
#include "tests/fuzz/allocation_limit.h"

static void walk_all(struct region package)
{
	struct walk_budget budget = { .limits = &fuzz_workspace.limits };
	AUTO(walk_free) struct walk *walk = NULL;
	struct walk_entry entry;
	struct error err;

	if (!walk_new(package, 1, &budget, &walk, &err))
		return;
	while (walk_next(walk, &entry, &err) && entry.name) {
		if (entry.name[0] != '/' || strstr(entry.name, "/../"))
			abort();
		/* Every other file is left for the walk to skip. */
		if (entry.position % 2 && !reader_copy(entry.contents, UINT64_MAX, NULL, &err))
			return;
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct region package = fuzz_file(data, size);
	AUTO_ARRAY struct build_id_array ids = { 0 };
	struct provenance provenance;
	struct error err;

	if (package_declared_ids(package, &ids, &err))
		ARRAY_FOREACH(each, &ids)
			if (!each->size)
				abort();
	if (provenance_read(package, "", &provenance, &err) &&
	    !memchr(provenance.version, 0, sizeof provenance.version))
		abort();
	walk_all(package);
	close(package.fd);
	return 0;
}
