/* The pieces of JSON that several answers share. server/openapi/type.json gives their shapes. */
#pragma once

#include "inspector/dwarf/enumerators.h"
#include "inspector/types/lookup.h"
#include "inspector/types/record.h"

/* Adds a number, or null for SIZE_UNKNOWN. */
void describe_number(cJSON *object, const char *key, uint64_t number);

/* Adds `file` and `line`. */
void describe_source(Dwarf_Die *die, cJSON *object);

/* The same under other keys. */
void describe_source_as(Dwarf_Die *die, cJSON *object, const char *file_key, const char *line_key);

/* Adds `unit`, the name of the DIE's. */
void describe_unit(Dwarf_Die *die, cJSON *object);

/* Adds `kind`, `name` and `id`. */
MUST_CHECK bool describe_name(struct type_index *index, Dwarf_Die *type, cJSON *object,
			      struct error *err);

/* Adds those and `size`. */
MUST_CHECK bool describe_identity(struct type_index *index, Dwarf_Die *type, cJSON *object,
				  struct error *err);

/* Adds `type`, `declaration` and `ref`, for something of this type and name. */
MUST_CHECK bool describe_use(struct type_index *index, Dwarf_Die type, const char *name,
			     cJSON *object, struct error *err);

/* Adds `offset` and `size`, and for a bit field `bit_offset` and `bit_size`. */
void describe_place(const struct record_field *field, uint64_t base, cJSON *object);

/* Adds `value` and `literal`. */
void describe_value(const struct enumerator *enumerator, cJSON *object);

MUST_CHECK bool describe_alternatives(const struct found_type *found, cJSON *object,
				      struct error *err);

/* Empties a half-made answer, which would become part of the problem document, and is false. */
bool fail_without_answer(struct query *query);
