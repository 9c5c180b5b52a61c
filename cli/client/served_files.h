/* Finds and downloads a server's files. */
#pragma once

#include "cli/client/client.h"
#include "inspector/catalog.h"

/* What /api/v1/buildid/ID says of a file. */
MUST_CHECK bool served_files_summary(const struct client *client, const struct build_id *id,
				     struct answer *summary, struct error *err);

/* As a catalog's `find`. `near` counts only in place of a release, and must be a vmlinux. */
MUST_CHECK bool served_files_find(const struct client *client, const struct file_filter *filter,
				  struct identity_array *identities, struct error *err);

/* As a catalog's `open`, by way of an unnamed file. But the caller owns *out. */
MUST_CHECK bool served_files_open(const struct client *client, const struct build_id *id,
				  enum role role, const struct workspace *workspace,
				  struct debug_file **out, struct error *err);

/* Appends a source file of build `id`. `path` is as a frame's `file`. The bytes are untrusted. */
MUST_CHECK bool served_files_read_source(const struct client *client, const struct build_id *id,
					 const char *path, struct buffer *out, struct error *err);
