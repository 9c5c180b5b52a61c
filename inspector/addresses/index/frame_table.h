/* From a file's addresses to functions, files and lines, through its address index. */
#pragma once

#include "inspector/addresses/source/source_map.h"

struct frame_table;

/* The file has an index, and owns the table. */
MUST_CHECK bool frame_table_of(struct debug_file *file, struct frame_table **out,
			       struct error *err);

/* Gives what source_map_find() does for the real file. It fails if the index is damaged. */
MUST_CHECK bool frame_table_find(struct frame_table *table, uint64_t address,
				 struct source_frames *frames, struct error *err);
