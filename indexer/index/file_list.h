/* The list of files that people browse. It can be resumed at any item. */
#pragma once

#include "indexer/index/file_pair.h"
#include "indexer/index/kernels.h"

/* An empty field matches every file. In both texts, - and _ are alike. */
struct file_list_filter {
	struct kernel scope;
	char name[256];
	char part[256]; /* of a name, or the start of a build id */
	origin_filter *accepts;
	uint32_t kinds; /* a bit for each enum file_kind */
};

/* Where a file comes in the list. A zeroed struct is the start. */
struct file_list_place {
	uint8_t rank; /* how well `part` fits, from 0 */
	char name[256];
	struct build_id build_id;
};

/* Where a file of that name, which passes the filter, is listed. */
struct file_list_place file_list_place_of(const struct file_list_filter *filter, const char *name,
					  const struct build_id *id);

/* A place as text for a URL. It means the same to every server. */
struct file_list_cursor {
	char text[2 * sizeof(struct file_list_place) + 1];
};

struct file_list_cursor file_list_cursor(const struct file_list_place *place);
MUST_CHECK bool file_list_parse_cursor(const char *text, struct file_list_place *place);

/* Whether even a short list may take memory for every file in the index. */
static inline bool index_may_sort_all_files(const struct file_list_filter *filter)
{
	return !*filter->name && !*filter->scope.release &&
	       (*filter->part || *filter->scope.arch.text || filter->kinds);
}

/* Returns whether to go on. */
typedef bool file_visitor(void *context, const struct file_list_place *place,
			  const struct file_pair *file);

/* Visits each build id that matches once, in order of place, starting at `from`. It may be slow. */
MUST_CHECK bool index_list_files(struct index *index, const struct file_list_filter *filter,
				 const struct file_list_place *from, file_visitor *visit,
				 void *context, struct error *err);
