/* One file that relinfo may use: on disk, or in a package. It is read only as far as is needed. */
#pragma once

#include "inspector/debug_file.h"

/* What is known of it. */
enum local_state {
	LOCAL_UNSEEN,     /* only its path */
	LOCAL_PACKED,     /* an ELF file that must be unpacked to be identified */
	LOCAL_PACKAGE,    /* one that has not been read */
	LOCAL_IDENTIFIED, /* an ELF file, with its `identity` */
	LOCAL_IGNORED,    /* any other file; or a package whose members have been added */
};

struct local_file {
	char *path;          /* owned; in its package, for a member */
	const char *package; /* the path of that; borrowed. NULL for a file on disk */
	uint32_t position;   /* there */
	enum local_state state;
	bool is_unhinted; /* the hint has been searched for its name in vain */
	size_t source;    /* counts the files, folders and packages that were named */
	struct identity identity;
	struct debug_file *file; /* owned; NULL while it is not open */
};

struct local_file_array {
	ARRAY_FIELDS(struct local_file *); /* owned */
};

/* Appends an unseen file, which stays where it is as the array grows. */
MUST_CHECK bool local_file_append(struct local_file_array *files, const char *path, size_t source,
				  struct local_file **out, struct error *err);
void local_file_array_fini(struct local_file_array *files);

/* What the first bytes of a file on disk say. A plain ELF file stays LOCAL_UNSEEN. */
enum local_state local_file_state_of(const char *path);

/* Opens a file on disk, which may be compressed, and identifies it unless that has been done. */
MUST_CHECK bool local_file_open(struct local_file *local, const struct workspace *workspace,
				struct error *err);

/* The same for an ELF file that `contents` holds, which is emptied. */
MUST_CHECK bool local_file_adopt(struct local_file *local, struct spool *contents,
				 const struct workspace *workspace, struct error *err);

void local_file_close(struct local_file *local);

typedef bool local_file_test(void *context, struct debug_file *file);

/* Its name without folders and endings: "nf_nat" for /a/nf-nat.ko.xz, and "vmlinux" for a kernel.
 */
struct file_stem {
	char text[256];
};
struct file_stem local_file_stem(const char *path);
