/* The rows of a dump of registers, in the form of any CPU. */
#pragma once

#include "inspector/oops/line_pattern.h"

enum {
	REGISTER_ROW_MAX = 12
};

struct register_row {
	struct logged_register items[REGISTER_ROW_MAX];
	size_t count;
	bool is_64_bit;
};

/*
 * False if the line is no such row. `last` is the register before it in the dump, or NULL: s390
 * names only the first of its rows.
 */
bool register_row_read(const struct line_head *head, const struct logged_register *last,
		       struct register_row *row);
