/*
 * How a question gets its files: from the server's index, or from relinfo's command line. So the
 * inspector opens no paths, and both programs give the same answers.
 */
#pragma once

#include "inspector/identity.h"

struct debug_file;

/* Plain data. An empty field matches every file. */
struct file_filter {
	char name[256]; /* - and _ are alike */
	char release[128];
	char arch[24];  /* in any spelling that arch_name_matches() takes */
	uint32_t kinds; /* a bit for each enum file_kind */
	/* If some matches share a package or a build tree with this file, only those count. */
	struct build_id near;
};

/* For the split unit of a skeleton. Only its id tells it; the rest says where to look first. */
struct split_request {
	uint64_t dwo_id;
	const struct build_id *near; /* of the skeleton's file */
	const char *name, *folder;   /* as the skeleton has them, or NULL */
};

/* See file_index.h. */
enum index_kind {
	INDEX_ADDRESSES,
	INDEX_TYPES,
	INDEX_KIND_COUNT,
};

struct catalog {
	/*
	 * The catalog owns the file, which is good until the question is answered;
	 * debug_file_keep() keeps it longer. ERR_NOT_FOUND if there is no such file.
	 */
	bool (*open)(struct catalog *self, const struct build_id *id, enum role role,
		     struct debug_file **out, struct error *err);
	/* Appends an item for each build id that matches. */
	bool (*find)(struct catalog *self, const struct file_filter *filter,
		     struct identity_array *identities, struct error *err);
	/*
	 * A .dwo or .dwp file that holds the unit, or ERR_NOT_FOUND. It is the first `size` bytes
	 * of `fd`, which the caller owns.
	 */
	bool (*open_split)(struct catalog *self, const struct split_request *request, int *fd,
			   uint64_t *size, struct error *err);
	/* As `open`, but false if no index is at hand. NULL in a catalog that keeps none. */
	bool (*open_index)(struct catalog *self, const struct build_id *id, enum index_kind kind,
			   struct debug_file **out);
};

/* Takes a release, or any text that holds a "Linux version ..." banner. */
void file_filter_set_release(struct file_filter *filter, const char *text);

/* Matches the vmlinux that a module was built for. */
struct file_filter file_filter_of_kernel(const struct identity *module);

/* Makes a filter that came as raw bytes safe to use. */
void file_filter_sanitize(struct file_filter *filter);

/* Whether the file passes all of the filter but `near`. */
bool file_filter_matches(const struct file_filter *filter, const struct identity *identity);

/* Opens the file for `role`, or else the file of that build id for the other role. */
MUST_CHECK bool catalog_open_either(struct catalog *catalog, const struct build_id *id,
				    enum role role, struct debug_file **out, struct error *err);

/* The one match. None is ERR_NOT_FOUND; several are ERR_CONFLICT, and the message lists them. */
MUST_CHECK bool catalog_find_one(struct catalog *catalog, const struct file_filter *filter,
				 struct identity *found, struct error *err);

/* The error of catalog_find_one() for these matches, which are none or several. */
void catalog_explain_matches(const struct file_filter *filter, const struct identity_array *matches,
			     struct error *err);

/* The vmlinux that a module was built for, with the errors of catalog_find_one(). */
MUST_CHECK bool catalog_find_kernel(struct catalog *catalog, const struct identity *module,
				    struct identity *kernel, struct error *err);
