/* Finding where a file's bytes are. */
#pragma once

#include "base/file.h"
#include "indexer/index/index.h"
#include "indexer/package/extract.h"

/* A member of a package, with all that it takes to get its bytes. Plain data. */
struct origin {
	int64_t package;
	struct stamp stamp;
	bool loose, uploaded;
	struct member member;
	struct elf_facts elf; /* zeros for a member that is not ELF */
	struct path path;     /* of the package */
	struct path name;     /* of the member; for a loose file, its path again */
};

/*
 * The best file for `role` whose package is still as it was scanned; or ERR_NOT_FOUND. The higher
 * grade wins, then the newer package; but an upload comes after all that was there before it.
 */
MUST_CHECK bool index_find(struct index *index, const struct build_id *id, enum role role,
			   struct origin *origin, struct error *err);

/* The nested archive that holds `origin`, whose member.parent is not 0. */
MUST_CHECK bool index_find_parent(struct index *index, const struct origin *origin,
				  struct origin *parent, struct error *err);

/*
 * Appends an item for each ELF file within EXTRACT_REACH of `origin` in the same
 * archive, in order, with the view that clients are likely to ask for.
 */
MUST_CHECK bool index_list_neighbours(struct index *index, const struct origin *origin,
				      struct extraction_array *neighbours, struct error *err);
