#include "inspector/search/name_record.h"

#include <sys/param.h>

const char *name_kind_text(unsigned kind)
{
	static const char *const texts[] = { "function",   "variable", "member",
					     "enumerator", "function", "member" };

	if (kind < TYPE_KIND_COUNT)
		return type_kind_name(kind);
	return kind < NAME_KIND_COUNT ? texts[kind - TYPE_KIND_COUNT] : NULL;
}

void name_record_write(const struct name_record *record, struct buffer *out)
{
	buffer_append(out, &record->kind, 1);
	buffer_append(out, record->name, strlen(record->name) + 1);
	if (record->kind == NAME_INLINE_FUNCTION)
		buffer_append_uleb(out, record->line);
	if (name_is_member(record->kind))
		buffer_append_uleb(out, record->bit_offset << 1 | record->is_bit_field);
	if (!name_is_type(record->kind))
		return;

	uint64_t numbers[] = { htole64(record->key), htole64(record->size) };
	buffer_append(out, numbers, sizeof numbers);
	buffer_append_text(out, record->id);
	buffer_append(out, "", 1);
}

bool name_record_read(struct cursor *c, struct name_record *record)
{
	if (!cursor_remaining(c))
		return false;
	*record = (struct name_record){ .kind = cursor_u8(c) };
	record->name = cursor_string(c);
	if (record->kind == NAME_INLINE_FUNCTION)
		record->line = (uint32_t)cursor_uleb(c);
	if (name_is_member(record->kind)) {
		uint64_t place = cursor_uleb(c);

		record->bit_offset = (uint32_t)MIN(place >> 1, NAME_OFFSET_UNKNOWN);
		record->is_bit_field = place & 1;
	}
	if (name_is_type(record->kind)) {
		record->key = cursor_u64(c);
		record->size = cursor_u64(c);
		record->id = cursor_string(c);
		c->failed |= !record->key;
	}
	c->failed |= !name_kind_text(record->kind) && record->kind != NAME_GAP;
	return !c->failed;
}
