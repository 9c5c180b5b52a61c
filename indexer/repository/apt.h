/* The index files of an apt repository, as Debian's "DebianRepository/Format" describes them. */
#pragma once

#include "indexer/repository/selection.h"

/*
 * Appends the index files that `choice` needs, with paths below the folder of the Release file.
 * `text` may still be wrapped in a cleartext signature.
 */
MUST_CHECK bool apt_read_release(struct bytes text, const struct listing_choice *choice,
				 struct release_facts *facts, struct index_file_array *files,
				 struct error *err);

/* Reads a Packages file, or a Sources file if the choice is for sources. */
MUST_CHECK bool apt_read_index(struct reader *in, struct selection *selection, struct error *err);
