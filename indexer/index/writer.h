/* Opens the file of an index for its one writer. For this folder alone. */
#pragma once

#include "indexer/index/connections.h"

/*
 * Closes all connections, and opens what is at the index's path now: it is created, upgraded, or
 * set aside as damaged. On failure there is no writer, and the index counts as displaced. The
 * caller holds both of the index's locks, or is the only thread.
 */
MUST_CHECK bool index_open_writer(struct index *index, struct error *err);
