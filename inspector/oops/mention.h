/* One code address in a line of a kernel log, such as `function+0x10/0x40 [module buildid]`. */
#pragma once

#include "base/build_id.h"
#include "inspector/oops/mention_role.h"

struct mention {
	struct span function; /* empty for a bare address */
	uint64_t offset, size;
	uint64_t address; /* a bare one, as the running kernel had it; else 0 */
	char module[64];  /* empty for vmlinux, and for a bare address whose module is not given */
	struct build_id module_id;
	uint64_t module_base; /* from OpenWrt's "[module@base+size]"; else 0 */
	struct span callee;   /* of a frame, which only Arm prints with it */
	enum mention_role role;
	bool reliable;
	const char *end; /* of what was read of the line */
};

/*
 * Finds the first function and offset in `text`, which is a message or the rest of one. Mail may
 * have wrapped its module onto `next_line`.
 */
MUST_CHECK bool mention_find(const char *text, const char *next_line, struct mention *mention);

/*
 * The same for a bare address, where a function would stand if the kernel had a name for it. Short
 * numbers count only `in_report`.
 */
MUST_CHECK bool mention_find_bare(const char *text, bool in_report, struct mention *mention);

bool mention_same_place(const struct mention *a, const struct mention *b);

/* `line` without the marks that quote it in a mail. */
static inline const char *line_unquoted(const char *line)
{
	return line + strspn(line, ">| ");
}

/* Reads up to 16 hexadecimal digits, after any 0x. Returns their end, or NULL. */
const char *printed_number(const char *text, uint64_t *value);

/*
 * Reads a build id as the kernel prints it, in 40 digits, from the start of `text`. All zeros,
 * which it prints for a file that has none, give an empty id.
 */
bool printed_build_id(const char *text, struct build_id *id);
