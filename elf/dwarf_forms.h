/* The lengths of DWARF's units, and the forms of its values (DWARF 5, sections 7.4 and 7.5). */
#pragma once

#include <dwarf.h>

#include "base/cursor.h"

struct encoding {
	uint16_t version;
	uint8_t address_size, offset_size;
};

/* Reads the length that starts a unit or a line table, and ends the cursor where that does. */
void cursor_enter_unit(struct cursor *c, uint8_t *offset_size);

/*
 * Reads a value: a number, an offset or an index as it stands; for DW_FORM_string, its offset in
 * the cursor; for a block, 0. DW_FORM_indirect is replaced in *form. An unknown form fails `c`.
 */
uint64_t form_read(struct cursor *c, const struct encoding *encoding, uint64_t *form);
