/* Reads a patch as `patch -p1 -u` does, with git's extended headers. All of it borrows the text. */
#pragma once

#include "base/file.h"

/* What a patch does to one file. */
struct file_diff {
	/* Canonical, without the first folder. Empty for /dev/null, and for a name with no folder.
	 */
	struct path old_name, new_name;
	bool creates, deletes, renames, copies;
	bool has_crlf;           /* the patch's own lines end so, and the file's do not */
	const char *unsupported; /* why it cannot be applied here; or NULL */
	struct bytes hunks;
};

struct hunk_line {
	char sign;         /* a space, + or - */
	struct bytes text; /* without its line feed */
	bool has_newline;
};
DEFINE_ARRAY(hunk_line);

struct hunk {
	uint64_t old_start, old_count;
	struct hunk_line_array lines;
};

void hunk_fini(struct hunk *hunk);

/* Takes one line from `text`, with its line feed. It is empty at the end. */
struct bytes line_take(struct bytes *text);

/* Takes the next file's part from `patch`. Sets *found to false at the end. */
MUST_CHECK bool file_diff_take(struct bytes *patch, struct file_diff *diff, bool *found,
			       struct error *err);

/* Takes the hunk that `hunks` starts with. It reuses the memory of `hunk`, which starts zeroed. */
MUST_CHECK bool hunk_take(struct bytes *hunks, bool has_crlf, struct hunk *hunk, struct error *err);
