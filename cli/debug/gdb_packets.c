#include "cli/debug/gdb_packets.h"

#include <poll.h>

#include "base/stream.h"
#include "base/text.h"

enum {
	REPEAT_BIAS = 29
};

bool gdb_packet_send(struct gdb_channel *channel, const char *text, struct error *err)
{
	AUTO_BUFFER struct buffer framed = { 0 };
	uint8_t sum = 0;

	for (const char *at = text; *at; at++)
		sum += (uint8_t)*at;
	buffer_printf(&framed, "$%s#%02x", text, sum);
	return buffer_check(&framed, err) && fd_write(channel->out, buffer_bytes(&framed), err);
}

static bool next_byte(struct gdb_channel *channel, uint8_t *byte, struct error *err)
{
	if (channel->next == channel->end) {
		if (poll(&(struct pollfd){ channel->in, POLLIN }, 1, channel->patience_ms) == 0)
			return fail(err, ERR_BUSY, "no answer in %d s; is a debugger attached?",
				    channel->patience_ms / 1000);

		ssize_t count = read(channel->in, channel->received, sizeof channel->received);
		if (count <= 0)
			return count ? fail_errno(err, "cannot read")
				     : fail(err, ERR_NOT_FOUND, "the connection was closed");
		channel->next = 0;
		channel->end = (size_t)count;
	}
	*byte = channel->received[channel->next++];
	return true;
}

static bool fail_protocol(struct error *err)
{
	return fail(err, ERR_BAD_INPUT, "it does not speak gdb's remote protocol");
}

bool gdb_packet_receive(struct gdb_channel *channel, struct buffer *packet, struct error *err)
{
	uint8_t byte = 0, sum = 0, digits[3] = { 0 }, stated;
	bool is_count = false;

	buffer_truncate(packet, 0);
	for (size_t skipped = 0; byte != '$'; skipped++)
		if (skipped > GDB_PACKET_MAX)
			return fail_protocol(err);
		else if (!next_byte(channel, &byte, err))
			return false;
	for (size_t taken = 0;; taken++) {
		if (!next_byte(channel, &byte, err))
			return false;
		if (byte == '#')
			break;
		if (taken > GDB_PACKET_MAX || packet->size > GDB_PACKET_MAX)
			return fail_protocol(err);
		sum += byte;
		for (int i = REPEAT_BIAS; is_count && i < byte; i++)
			buffer_append(packet, &(uint8_t){ packet->data[packet->size - 1] }, 1);
		if (is_count || (byte == '*' && packet->size))
			is_count = !is_count;
		else
			buffer_append(packet, &byte, 1);
	}
	if (!next_byte(channel, &digits[0], err) || !next_byte(channel, &digits[1], err))
		return false;
	if (!text_to_bytes((const char *)digits, &stated, 1) || stated != sum)
		return fail_protocol(err);
	return buffer_check(packet, err) && fd_write(channel->out, BYTES_LITERAL("+"), err);
}

void gdb_hex_append(struct buffer *out, struct bytes bytes)
{
	char *room = buffer_extend(out, 2 * bytes.size);

	if (room)
		text_from_bytes(bytes, room);
}
