/* The list of files that people browse. It can be resumed at any item. */
#pragma once

#include "indexer/index/kernels.h"
#include "indexer/index/twins.h"

/* An empty field matches every file. In both texts, - and _ are alike. */
struct file_listing {
	struct kernel scope;
	char name[256];
	char part[256]; /* of a name, or the start of a build id */
	uint32_t kinds; /* a bit for each enum file_kind */
};

/* Where a file comes in a listing. A zeroed struct is the start. */
struct listing_place {
	uint8_t rank; /* how well `part` fits, from 0 */
	char name[256];
	struct build_id build_id;
};

/* Returns whether to go on. */
typedef bool file_visitor(void *context, const struct listing_place *place,
			  const struct twins *file);

/* Visits each build id that matches once, in order of place, starting at `from`. It may be slow. */
MUST_CHECK bool index_list_files(struct index *index, const struct file_listing *listing,
				 const struct listing_place *from, file_visitor *visit,
				 void *context, struct error *err);
