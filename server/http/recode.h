/* A response body that is decoded from the store, and perhaps compressed, as it is sent. */
#pragma once

#include <microhttpd.h>

#include "indexer/store/entry.h"
#include "server/http/fields.h"

/* About how much memory such a response holds until it is read. */
uint64_t recode_memory(const struct stored *entry, enum coding coding);

/* Takes over `entry`. NULL if there is no memory. */
struct MHD_Response *recode_response(struct stored *entry, enum coding coding);
