/* The framing of gdb's remote protocol, for either end of a reliable stream. */
#pragma once

#include "base/buffer.h"

enum {
	GDB_PACKET_MAX = 64 << 10
};

/* Set the descriptors, which are borrowed, and zero the rest. */
struct gdb_channel {
	int in, out;
	int patience_ms; /* for each read; or -1 */

	/* The rest is private. */
	size_t next, end;
	uint8_t received[8192];
};

/* `text` must hold none of $ # } and *. */
MUST_CHECK bool gdb_packet_send(struct gdb_channel *channel, const char *text, struct error *err);

/* Replaces `packet` with the next, and acknowledges it. ERR_NOT_FOUND if the stream has ended. */
MUST_CHECK bool gdb_packet_receive(struct gdb_channel *channel, struct buffer *packet,
				   struct error *err);

void gdb_hex_append(struct buffer *out, struct bytes bytes);
