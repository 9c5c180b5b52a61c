/* The GNU build id that names a file, in binary and as text. */
#pragma once

#include "base/array.h"

enum {
	BUILD_ID_MAX = 64
};

struct build_id {
	uint8_t size; /* 0: none */
	uint8_t data[BUILD_ID_MAX];
};
DEFINE_ARRAY(build_id);

struct build_id_text {
	char text[2 * BUILD_ID_MAX + 1];
};

/* False, and no id, if `bytes` is empty or too long. */
bool build_id_from_bytes(struct bytes bytes, struct build_id *id);

/* Takes hexadecimal in either letter case; anything else is ERR_BAD_REQUEST. */
MUST_CHECK bool build_id_parse(const char *text, struct build_id *id, struct error *err);

/* Lower-case hexadecimal. */
struct build_id_text build_id_format(const struct build_id *id);

static inline bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return a->size == b->size && memcmp(a->data, b->data, a->size) == 0;
}
