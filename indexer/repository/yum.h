/* The index files of an rpm repository, as createrepo_c writes them. */
#pragma once

#include "indexer/repository/selection.h"

/* Appends the primary index that a repomd.xml names. */
MUST_CHECK bool yum_read_repomd(struct reader *in, struct index_file_array *files,
				struct error *err);

MUST_CHECK bool yum_read_primary(struct reader *in, struct selection *selection, struct error *err);

/*
 * Reads a metalink, or a list of URLs, one on each line. Appends words with a space after each: the
 * http and https URLs of the mirrors, best first, and each checksum that repomd.xml may have.
 */
MUST_CHECK bool yum_read_mirrors(struct bytes text, struct buffer *words, struct error *err);
