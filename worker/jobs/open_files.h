/* Keeps files, with all that was computed from them, from one question to the next. */
#pragma once

#include "inspector/debug_file.h"

/* A zeroed struct is empty. */
struct open_files {
	ARRAY_FIELDS(struct debug_file *); /* the one used last comes last */
};

void open_files_fini(struct open_files *open);

/* The newest of that version if it is intact, or NULL. Good until the next open_files_trim(). */
struct debug_file *open_files_find(struct open_files *open, uint64_t version);

/* Lets go of those used least lately, down to a few dozen files and a few GiB of them. */
void open_files_trim(struct open_files *open);
