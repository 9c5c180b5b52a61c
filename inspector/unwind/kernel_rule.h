/*
 * All that the unwinder needs to know of one place in a kernel's code. It is plain data, in one
 * form for every kind of table, so that an index can keep it and a server can send it.
 */
#pragma once

#include "base/json.h"
#include "elf/arch.h"

/* Indexes store the numbers of these two. */
enum rule_table {
	TABLE_NONE,
	TABLE_ORC,
	TABLE_SFRAME,
	TABLE_EH_FRAME,
	TABLE_DEBUG_FRAME,
	TABLE_COUNT,
};

enum frame_kind {
	FRAME_UNKNOWN,
	FRAME_CALL,
	FRAME_REGISTERS, /* struct pt_regs lies at the CFA */
	FRAME_IRET,      /* only the five words that an x86-64 pushes lie there */
	FRAME_OUTERMOST,
	FRAME_EMPTY, /* ORC before 6.4 says this both of the outermost frame and of a lost one */
	FRAME_BAD,
	FRAME_KIND_COUNT,
};

/* What a value counts from, besides the registers by their DWARF numbers. */
enum {
	BASE_CFA = NO_REGISTER,
	BASE_UNCHANGED, /* the register still holds it */
};

/* base + offset, or with `indirect` the word stored there. */
struct rule_value {
	uint8_t base;
	bool indirect;
	int32_t offset;
};

struct kernel_rule {
	enum rule_table table;
	enum frame_kind kind;
	bool signal; /* the caller was interrupted */
	struct rule_value cfa, fp, ra;
	int32_t cfa_addend; /* added after the indirection */
};

/* Code that its table does not describe fully. Its symbol tells it. */
enum code_role {
	CODE_ORDINARY,
	CODE_DATA,             /* it is no code at all */
	CODE_STACK_BASE,       /* a task or a CPU starts here */
	CODE_USER_ENTRY,       /* only user mode leads here */
	CODE_KERNEL_ENTRY,     /* only an exception in the kernel does */
	CODE_IRQ_SWITCH,       /* LoongArch's do_vint(), whose SP may be on the IRQ stack */
	CODE_FTRACE_CALL,      /* calls a tracer */
	CODE_FTRACE_RETURN,    /* its address replaces a return address */
	CODE_KRETPROBE_RETURN, /* the same */
	CODE_ROLE_COUNT,
};

/* A zeroed struct is a place that no known file holds. */
struct kernel_site {
	bool is_placed;
	bool is_planted; /* a return address that no call left: it is the function's start */
	enum code_role role;
	uint64_t function_start, function_size; /* as loaded; a size of 0: unknown */
	struct kernel_rule rule;
};

/* As a frame's `method`; NULL for TABLE_NONE. */
const char *rule_table_name(enum rule_table table);

/* Adds the member "unwind" to an item of `results`. */
void kernel_site_to_json(const struct kernel_site *site, cJSON *result);

/* The reverse. What is malformed, or of a later version, gives FRAME_BAD. */
struct kernel_site kernel_site_from_json(const cJSON *result);
