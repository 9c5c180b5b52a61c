/* Tells those who only read the index that its writer has files which it could not scan yet. */
#pragma once

#include "indexer/index/index.h"

/* For the writer. It works on a full disk too. */
MUST_CHECK bool index_note_held_up_scan(struct index *index, bool is_held_up, struct error *err);

/* Also true if that cannot be told. */
bool index_has_held_up_scan(struct index *index);

/* Whether the note is beside the index, for lack of room in it, and so would not be in a copy. */
bool index_lacks_held_up_scan(const struct index *index);
