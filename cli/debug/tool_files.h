/*
 * Debuginfo as a path that another program can open: a local file, or else one in libdebuginfod's
 * cache, which is filled from the server. No such path needs quoting. Where the real one would, or
 * there is none, it is /proc/self/fd/N, of a descriptor that stays open for that program.
 */
#pragma once

#include "cli/question.h"

/* Whether no tool's command line would split `word`, expand it, or take it for a flag. */
bool tool_word_is_plain(const char *word);

MUST_CHECK bool tool_path_of_fd(int fd, struct path *out, struct error *err);
MUST_CHECK bool tool_path_of_file(const char *path, struct path *out, struct error *err);

/* Where the cache has, or would have, that file. */
MUST_CHECK bool tool_files_cache_path(const struct build_id *id, struct path *out,
				      struct error *err);

/* ERR_NOT_FOUND if nobody has its DWARF. */
MUST_CHECK bool tool_files_get(struct question *question, struct local_files *local,
			       const struct build_id *id, const char *name, struct path *out,
			       struct error *err);
