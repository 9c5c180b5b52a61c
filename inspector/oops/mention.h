/* One `function+0x10/0x40 [module buildid]` in a line of a kernel log, and what surrounds it. */
#pragma once

#include "base/build_id.h"

/* What the words around a mention make of it. */
enum mention_role {
	MENTION_FRAME,      /* an entry of a call trace, or nothing says */
	MENTION_STACK_WORD, /* a value that x86 found on the stack, and marked "?" */
	MENTION_PC,         /* a register dump's pc, or an entry marked as interrupted */
	MENTION_FIRST_PC,   /* the same, on a CPU whose call trace begins by repeating it */
	MENTION_LINK,       /* the register that holds a return address */
	MENTION_WARNING,    /* the heading of a WARN() */
};

/* A piece of a line. */
struct span {
	const char *start;
	size_t length;
};

struct mention {
	struct span function; /* empty for a bare address */
	uint64_t offset, size;
	uint64_t address; /* a bare one, as the running kernel had it; else 0 */
	char module[64];  /* empty for vmlinux, and for a bare address whose module is not given */
	struct build_id module_id;
	uint64_t module_base, module_size; /* from OpenWrt's "[module@base+size]"; else 0 */
	enum mention_role role;
	bool reliable;
	const char *end; /* of what was read of the line */
};

/*
 * Finds the first mention in `text`, which is a line or the rest of one. Mail may have wrapped its
 * module onto `next_line`.
 */
MUST_CHECK bool mention_find(const char *text, const char *next_line, struct mention *mention);

/* `line` without the marks that quote it in a mail. */
static inline const char *line_unquoted(const char *line)
{
	return line + strspn(line, ">| ");
}

/* Reads a build id as the kernel prints it, in 40 digits, from the start of `text`. */
bool printed_build_id(const char *text, struct build_id *id);
