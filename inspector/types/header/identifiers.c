#include "inspector/types/header/identifiers.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"

/* Keywords, with those of C23, and two macros that GNU C defines. */
static const char reserved[] =
	"asm auto break case char const continue default do double else enum extern float for goto "
	"if inline int long register restrict return short signed sizeof static struct switch "
	"typedef typeof union unsigned void volatile while _Alignas _Alignof _Atomic _Bool _Complex "
	"_Generic _Noreturn _Static_assert _Thread_local __int128 _Float32 _Float64 _Float128 "
	"_Float32x _Float64x alignas alignof bool constexpr false nullptr static_assert "
	"thread_local true typeof_unqual linux unix";

static void append_identifier(const char *wanted, const char *macros, struct buffer *out)
{
	size_t start = out->size;
	bool replaced = false;

	if (!*wanted || isdigit((uint8_t)*wanted) || text_starts_with(wanted, "__builtin_"))
		buffer_append_text(out, "_");
	for (const char *c = wanted; *c; c++) {
		bool valid = *c == '_' || (isascii(*c) && isalnum((uint8_t)*c));

		if (valid || !replaced)
			buffer_append(out, valid ? c : "_", 1);
		replaced = !valid;
	}
	if (!out->failed && (text_lists_word(reserved, buffer_text(out) + start) ||
			     text_lists_word(macros, buffer_text(out) + start)))
		buffer_append_text(out, "_");
}

bool header_add_identifier(struct header *header, uint64_t space, const char *wanted,
			   struct buffer *out, struct error *err)
{
	size_t start = out->size;

	append_identifier(wanted, arch_data_abi(&header->unfolding.index->file->image).macros, out);
	while (buffer_check(out, err)) {
		uint64_t key = hash_text(space, buffer_text(out) + start);
		uint64_t *uses = key_map_find(&header->identifiers, key);

		if (!uses)
			return key_map_put(&header->identifiers, key, 1, err);
		buffer_printf(out, "___%" PRIu64, ++*uses);
	}
	return false;
}
