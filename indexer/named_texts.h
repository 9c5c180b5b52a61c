/* A list of named byte strings in one block, as the server and a worker pass them. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

/* It borrows from the block. */
struct named_text {
	const char *name;
	bool present; /* else there is only the name */
	struct bytes text;
};

static inline void named_text_append(struct buffer *block, struct named_text item)
{
	uint8_t head[9] = { item.present };

	store_uint(head + 1, 8, false, item.text.size);
	buffer_append(block, item.name, strlen(item.name) + 1);
	buffer_append(block, head, sizeof head);
	if (item.text.size)
		buffer_append(block, item.text.data, item.text.size);
}

static inline struct cursor named_texts_open(struct bytes block)
{
	return cursor_over("list of texts", block, false);
}

/* False at the end, and for a malformed block, which fails the cursor. */
static inline bool named_text_next(struct cursor *block, struct named_text *item)
{
	if (!cursor_remaining(block))
		return false;
	item->name = cursor_string(block);
	item->present = cursor_u8(block);
	item->text.size = cursor_u64(block);
	item->text.data = cursor_bytes(block, item->text.size);
	return !block->failed;
}

/* The limits of patching, which holds all of its input in memory. */
enum {
	PATCHES_SIZE_MAX = 256 << 20, /* all patches of a package */
	PATCHED_SIZE_MAX = 64 << 20,  /* what one patched file is made from */
	PATCHED_NAMES_MAX = 64,       /* the names that it has had, or may be taken for */
};
