/* Debian's files of paragraphs and fields, read one paragraph at a time. See deb822(5). */
#pragma once

#include "base/stream.h"

#define DEB822_SPACES " \t\r\n"

struct deb822 {
	struct reader *in;    /* borrowed */
	struct buffer fields; /* each name and value of the paragraph, with a NUL after it */
	uint64_t line_number;
	struct bytes unread;
	uint8_t chunk[64 << 10];
};

void deb822_fini(struct deb822 *file);

/*
 * What a cleartext signature (RFC 9580, 7) covers; nothing if that is cut short. A text that does
 * not start with one is returned whole. It checks no signature.
 */
struct bytes deb822_without_signature(struct bytes text);

/* Reads the next paragraph, which is empty at the end. Comments and line ends are dropped. */
MUST_CHECK bool deb822_next(struct deb822 *file, struct error *err);

/* For a file of one paragraph. `file` starts zeroed, and does not keep `in`. */
MUST_CHECK bool deb822_read_first(struct deb822 *file, struct reader *in, struct error *err);

static inline bool deb822_has_paragraph(const struct deb822 *file)
{
	return file->fields.size;
}

/*
 * The value of a field, whose name may be in any case; "" if there is none. Its further lines each
 * start with a newline. It is good until the next paragraph.
 */
const char *deb822_get(const struct deb822 *file, const char *name);
