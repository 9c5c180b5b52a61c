/* A server's debuginfo that stays on disk: in a tree, or in the cache. */
#pragma once

#include "cli/client/client.h"
#include "inspector/identity.h"

/* Whether `path` is a whole ELF file. */
bool kept_file_identify(const char *path, struct identity *identity);

/* Whether it is the file `id`, and is no linked view of a module, which fits one layout only. */
bool kept_file_serves(const struct identity *identity, const struct build_id *id);

/* Puts the portable view at `path`, once it is whole and is seen to be that file. */
MUST_CHECK bool kept_file_download(const struct client *client, const struct build_id *id,
				   const char *label, const char *path, struct identity *identity,
				   struct error *err);
