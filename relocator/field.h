/* The place that a relocation changes: finding its extent, reading it and writing it. */
#pragma once

#include "elf/arch.h"

struct field {
	enum reloc_field kind;
	uint8_t *at;
	unsigned size; /* in bytes */
	unsigned bits; /* of value */
	bool big_endian;
};

enum {
	ULEB_SIZE_MAX = 10
};

/* False if the field does not lie within `section`. */
static inline bool field_locate(const struct elf_section *section, uint64_t offset,
				enum reloc_field kind, bool big_endian, struct field *field)
{
	static const uint8_t sizes[] = {
		[FIELD_8] = 1,  [FIELD_16] = 2,   [FIELD_24] = 3,   [FIELD_32] = 4,
		[FIELD_64] = 8, [FIELD_LOW6] = 1, [FIELD_ULEB] = 1,
	};
	unsigned size = sizes[kind];

	if (!range_fits(offset, size, section->size))
		return false;

	uint8_t *at = section->data + offset;
	unsigned bits = kind == FIELD_LOW6 ? 6 : 8 * size;
	if (kind == FIELD_ULEB) {
		for (; at[size - 1] & 0x80; size++)
			if (size == ULEB_SIZE_MAX || size == section->size - offset)
				return false;
		bits = size == ULEB_SIZE_MAX ? 64 : 7 * size;
	}
	*field = (struct field){ kind, at, size, bits, big_endian };
	return true;
}

static inline uint64_t field_read(const struct field *field)
{
	uint64_t value = 0;

	if (field->kind == FIELD_LOW6)
		return *field->at & 0x3f;
	if (field->kind != FIELD_ULEB)
		return load_uint(field->at, field->size, field->big_endian);
	for (unsigned i = field->size; i-- > 0;)
		value = value << 7 | (field->at[i] & 0x7f);
	return value;
}

/* Writes as many of the low bits of `value` as the field has. */
static inline void field_write(const struct field *field, uint64_t value)
{
	if (field->kind == FIELD_LOW6) {
		*field->at = (uint8_t)((*field->at & 0xc0) | (value & 0x3f));
	} else if (field->kind == FIELD_ULEB) {
		for (unsigned i = 0; i < field->size; i++, value >>= 7)
			field->at[i] = (uint8_t)((value & 0x7f) | (i + 1 < field->size ? 0x80 : 0));
	} else {
		store_uint(field->at, field->size, field->big_endian, value);
	}
}
