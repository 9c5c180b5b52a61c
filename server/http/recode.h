/* A response body that is decoded from the store, and perhaps compressed, as it is sent. */
#pragma once

#include <microhttpd.h>

#include "indexer/store/entry.h"
#include "server/http/fields.h"

/* Takes over `entry`. NULL if there is no memory. */
struct MHD_Response *recode_response(struct stored *entry, enum coding coding);
