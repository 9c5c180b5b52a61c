/* Command lines: one table of flags gives both the parser and the help. */
#pragma once

#include "base/array.h"

#define EXIT_USAGE 2

struct flag {
	const char *name;     /* a row without one is a heading of the help */
	char letter;          /* or 0 */
	const char *argument; /* its name in the help; NULL for none; in brackets if optional */
	const char *help;     /* NULL keeps the flag out of the help */
	bool repeatable;      /* the help says that each use adds a value */

	/* For a program that reads its flags into a struct; `field` is at `offset` there. */
	bool (*apply)(const struct flag *flag, const char *value, void *field, struct error *err);
	size_t offset;
	uint64_t least, most; /* of a number */
};

struct given_flag {
	const struct flag *flag;
	const char *value; /* in argv; or NULL */
};
DEFINE_ARRAY(given_flag);

/*
 * Appends the flags in their order, and moves the operands to the end of `argv`, from
 * *first_operand on. -? is -h. A process can parse only one command line.
 */
MUST_CHECK bool flags_parse(const struct flag *flags, size_t count, int argc, char **argv,
			    struct given_flag_array *given, int *first_operand, struct error *err);

/* The explanations start `width` columns after the flags. */
void flags_print_help(const struct flag *flags, size_t count, int width);
