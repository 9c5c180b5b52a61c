#include "cli/dump/booted_kernel.h"

#include <inttypes.h>

#include "base/key_map.h"

enum {
	LIST_LENGTH_MAX = 1 << 22 /* PID_MAX_LIMIT */
};

bool kernel_read_field(const struct booted_kernel *kernel, uint64_t base, struct kernel_field field,
		       uint64_t *value)
{
	uint8_t bytes[sizeof *value];

	if (!field.size || field.size > sizeof bytes ||
	    !kernel->memory->read(kernel->memory, base + field.offset, bytes, field.size))
		return false;
	*value = load_uint(bytes, (unsigned)field.size, kernel->big_endian);
	return true;
}

bool kernel_read_pointer(const struct booted_kernel *kernel, uint64_t address, uint64_t *value)
{
	return kernel_read_field(kernel, address, (struct kernel_field){ 0, kernel->pointer_size },
				 value);
}

bool kernel_read_text(const struct booted_kernel *kernel, uint64_t address, char *text,
		      size_t capacity)
{
	/* The page after a text's end may be missing. */
	enum {
		STEP = 64
	};

	memset(text, 0, capacity);
	for (size_t done = 0, part; done < capacity - 1 && strlen(text) == done; done += part) {
		part = STEP - (address + done) % STEP;
		if (part > capacity - 1 - done)
			part = capacity - 1 - done;
		if (!kernel->memory->read(kernel->memory, address + done, text + done, part)) {
			*text = 0;
			return false;
		}
	}
	return true;
}

/* Follows `next`, or else `prev`, up to the head or an entry that was seen. */
static bool follow_links(const struct booted_kernel *kernel, uint64_t head, bool forward,
			 struct key_map *seen, struct kernel_addresses *entries,
			 struct error *fault)
{
	uint64_t onward = forward ? 0 : kernel->pointer_size, back = kernel->pointer_size - onward;

	for (uint64_t from = head, to, echo;; from = to) {
		if (!kernel_read_pointer(kernel, from + onward, &to))
			return fail(fault, ERR_BAD_INPUT, "0x%" PRIx64 " cannot be read", from);
		if (to && key_map_find(seen, to))
			return fail(fault, ERR_BAD_INPUT,
				    "it loops from 0x%" PRIx64 " to 0x%" PRIx64, from, to);
		if (!to || !kernel_read_pointer(kernel, to + back, &echo))
			return fail(fault, ERR_BAD_INPUT,
				    "0x%" PRIx64 " leads to 0x%" PRIx64 ", which cannot be read",
				    from, to);
		if (echo != from)
			return fail(fault, ERR_BAD_INPUT,
				    "0x%" PRIx64 " leads to 0x%" PRIx64
				    ", which does not lead back",
				    from, to);
		if (to == head)
			return true;
		if (seen->count == LIST_LENGTH_MAX)
			return fail(fault, ERR_LIMIT, "it has over %d entries", LIST_LENGTH_MAX);
		if (!key_map_put(seen, to, 0, fault) || !array_add(entries, fault, to))
			return false;
	}
}

bool kernel_read_list(const struct booted_kernel *kernel, uint64_t head,
		      struct kernel_addresses *entries, struct error *fault)
{
	SCOPED(key_map_fini) struct key_map seen = { 0 };
	AUTO_ARRAY struct kernel_addresses last = { 0 };
	struct error again;

	entries->count = 0;
	if (follow_links(kernel, head, true, &seen, entries, fault))
		return true;
	follow_links(kernel, head, false, &seen, &last, &again);
	while (last.count)
		array_push(entries, last.items[--last.count]);
	return false;
}
