/* One thing that a kernel complained of, such as an oops or a warning, as its log tells it. */
#pragma once

#include "elf/arch.h"
#include "inspector/oops/mention.h"

/* Stands for no entry, stack or report. */
#define NO_INDEX SIZE_MAX

/* What the log says of a kernel. Any of it may be empty. */
struct logged_kernel {
	char release[128];
	struct build_id build_id;
	struct span banner; /* from "Linux version" to the end of its line */
	/*
	 * What follows the release on a "CPU:" line, up to its first space: "#1", or "#42-Ubuntu".
	 * The banner has the same word before its date.
	 */
	struct span version;
	struct span package; /* what Debian adds to that line, such as "Debian 6.1.176-1" */
	/* From "Kernel Offset:", anywhere in the same boot: what KASLR added to vmlinux's
	 * addresses. */
	bool has_offset;
	uint64_t offset;
};

struct logged_task {
	char comm[32];    /* or empty */
	int64_t pid, cpu; /* or -1 */
};

/* clang-format off */
#define UNKNOWN_TASK { "", -1, -1 }
/* clang-format on */

/*
 * Named in lower case, as the kernel prints it but for padding: "rax", "r8", "x0", "a0". Where it
 * prints rows without names, they are "r0" and so on.
 */
struct logged_register {
	char name[12];
	uint64_t value;
};
DEFINE_ARRAY(logged_register);

enum {
	LOGGED_CODE_MAX = 128
};

/* The instructions around the pc, without those that the kernel could not read. */
struct logged_code {
	uint8_t bytes[LOGGED_CODE_MAX];
	size_t size;     /* 0 if the log has none */
	size_t trapping; /* the offset of the instruction that the kernel marked; below `size` */
	size_t pc; /* the offset that the pc points to: `trapping`, but on s390 maybe the next */
	/* How many bytes the kernel printed as one number, the most significant first. Thumb has 2.
	 */
	uint8_t unit;
};

enum report_kind {
	REPORT_TRACE, /* addresses under no heading that we know */
	REPORT_OOPS,
	REPORT_PANIC,
	REPORT_WARNING,
	REPORT_BUG,
	REPORT_KASAN,
	REPORT_KFENCE,
	REPORT_KCSAN,
	REPORT_KMSAN,
	REPORT_UBSAN,
	REPORT_KMEMLEAK,
	REPORT_LOCKDEP,
	REPORT_HUNG_TASK,
	REPORT_RCU_STALL,
	REPORT_LOCKUP,
	REPORT_OUT_OF_MEMORY,
	REPORT_SYSRQ,
};

/* The call trace of one task or CPU, or a saved one such as KASAN's "Allocated by task 1:". */
struct log_stack {
	size_t report, line;
	struct span title; /* the line that introduces it; may be empty */
	struct logged_task task;
};

struct log_report {
	enum report_kind kind;
	struct span title; /* without the log's prefix */
	size_t line;
	bool fatal;
	struct span message; /* the line between "cut here" and the title; may be empty */
	struct span panic;   /* the line of the panic that it led to, or is; may be empty */
	/* Another CPU's lines are among its own. It then has no pc, registers or code. */
	bool interleaved;
	struct logged_kernel kernel;
	struct logged_task task;
	bool has_fault_address;
	uint64_t fault_address;

	/* These are all of one dump of registers: the first in the report that is in the kernel. */
	size_t pc_entry; /* in the log's entries, or NO_INDEX */
	struct logged_register_array registers;
	struct logged_code code; /* as printed: see report_code() */

	/* The CPU, by the form of that dump; or NULL. */
	const struct arch *arch;
	bool is_64_bit;
	bool big_endian;         /* the CPU's usual order, unless the log says */
	bool little_endian_code; /* whatever the order of data */
};

/* As the API spells it. */
const char *report_kind_name(enum report_kind kind);

bool report_kind_is_sanitizer(enum report_kind kind);

/* Whether it is about whatever an interrupt found a CPU doing. */
bool report_kind_is_stall(enum report_kind kind);

/* The code in the order of memory. `image` is a file of that kernel; without one, the log decides.
 */
struct logged_code report_code(const struct log_report *report, const struct elf_image *image);

/* NULL if the dump has none of that name. */
const struct logged_register *report_register(const struct log_report *report, const char *name);
