/*
 * A file in another tool's format, such as BTF, made from the files of one build id. A server makes
 * it when it is first asked for, and relinfo makes the same bytes from local files.
 */
#pragma once

#include "inspector/debug_file.h"

/* What a reader should know of a derived file. Plain data, which crosses between processes. */
struct derived_note {
	char source[16];      /* what it was made from, such as "dwarf" */
	char warning[512];    /* what was left out, or is in doubt; or empty */
	struct build_id base; /* the kernel whose derived file this one continues; or empty */
};

/* A zeroed struct is empty. */
struct derived_file {
	struct buffer contents;
	struct derived_note note;
};

struct derived_request {
	struct catalog *catalog;
	const struct workspace *workspace;
	struct build_id id;
	struct build_id kernel; /* that a module is to build on; empty to find it by release */
	/*
	 * Fills `out`, which is empty, with a kernel's file of the same format. It may be called
	 * for one kernel only. NULL while that file is itself being made.
	 */
	bool (*get_base)(const struct derived_request *self, const struct build_id *kernel,
			 struct derived_file *out, struct error *err);
	void *context; /* for get_base */
};

/* `out` is empty. A transient error of the catalog must fail it, as the result is kept. */
typedef bool derived_file_maker(const struct derived_request *request, struct derived_file *out,
				struct error *err);

static inline void derived_file_fini(struct derived_file *file)
{
	buffer_fini(&file->contents);
}

/* Adds a clause to the warning, as far as it fits. */
void derived_note_warn(struct derived_note *note, const char *format, ...) PRINTF_LIKE(2, 3);

/* Makes a struct that came from another process safe to use. */
void derived_note_sanitize(struct derived_note *note);
