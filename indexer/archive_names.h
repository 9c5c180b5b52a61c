/* The kinds of archive that we know by their names. */
#pragma once

#include <stdbool.h>

/* NULL ends it. */
extern const char *const archive_suffixes[];

bool name_is_archive(const char *name);

/* Whether `path` is that of a blob in an OCI image: a layer, or JSON, as only its bytes can tell.
 */
bool name_is_image_blob(const char *path);
