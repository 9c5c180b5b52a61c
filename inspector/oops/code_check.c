#include "inspector/oops/code_check.h"

#include <sys/param.h>

#include "inspector/oops/kernel_contents.h"

enum {
	MARGIN = 16, /* on each side, for instructions that the log shows only in part */
	CONVINCING_BYTES = 12,
};

_Static_assert(LOGGED_CODE_MAX + 2 * MARGIN <= CODE_WINDOW_MAX, "the margins must fit");

struct comparison {
	struct code_window file;
	uint8_t logged[CODE_WINDOW_MAX]; /* with the file's bytes in the margins */
};

static void excuse(struct comparison *code, size_t start, size_t length)
{
	for (size_t i = start; i < MIN(start + length, code->file.size); i++)
		code->file.is_fixed[i] = false;
}

/* Without a disassembly these also match within other instructions, which only excuses more. */
static const struct {
	const char *start;
	uint8_t start_length, length;
} x86_patch_sites[] = {
	/* Jump labels, and ftrace's sites. */
	{ "\x66\x90", 2, 2 },
	{ "\xeb", 1, 2 },
	{ "\x0f\x1f\x44\x00\x00", 5, 5 },
	{ "\x3e\x8d\x74\x26\x00", 5, 5 },
	{ "\x66\x66\x66\x66\x90", 5, 5 },
	/* Retpolines with a prefix for room. */
	{ "\x2e\xe8", 2, 6 },
	{ "\x2e\xe9", 2, 6 },
	/* Paravirtual calls. */
	{ "\xff\x15", 2, 6 },
	{ "\xff\x25", 2, 6 },
	{ "\xff\x14\x25", 3, 7 },
	{ "\xff\x24\x25", 3, 7 },
	/* LOCK on one CPU, and ENDBR that no pointer needs. */
	{ "\xf0", 1, 1 },
	{ "\xf3\x0f\x1e", 3, 4 },
	/* kCFI's hash, which is randomised, and its check, which FineIBT replaces. */
	{ "\x41\xba", 2, 6 },
	{ "\x45\x03\x53", 3, 11 },
};

/*
 * The length of a branch that may be patched, or 0. One to a function may be to ftrace, a thunk or
 * a static call, and any jump may be a jump label.
 */
static size_t x86_branch_length(const struct resolver *resolver, const struct code_window *file,
				size_t at)
{
	const uint8_t *bytes = file->bytes + at;
	bool is_conditional = bytes[0] == 0x0f && bytes[1] >> 4 == 8;
	size_t length = is_conditional ? 6 : 5;

	if (!is_conditional && bytes[0] != 0xe8 && bytes[0] != 0xe9)
		return 0;

	uint64_t target = file->address + at + length +
			  (uint64_t)sign_extend(load_uint(bytes + length - 4, 4, false), 32);
	const struct function_symbol *function = symbol_table_find(resolver->symbols, target);
	bool is_relocated = !file->is_fixed[at + length - 4];
	return is_relocated || (function && (function->address == target || bytes[0] == 0xe9))
		       ? length
		       : 0;
}

/* The low 32 bits of a kernel's addresses, with room for the likes of &table[-4096]. */
struct kernel_extent {
	uint32_t start, size;
	uint32_t step; /* KASLR moves it by a multiple of this; 0 for a module */
};

enum {
	SLACK = 1 << 24,
	LOWEST_KERNEL = 1 << 30,
};

static struct kernel_extent x86_extent(const struct elf_image *image)
{
	uint64_t start = UINT64_MAX, end = 0;

	for (uint32_t i = 1; image->type != ET_REL && i < image->section_count; i++) {
		const struct elf_section *section = &image->sections[i];

		if (section_is_mapped(section) && section->address >= LOWEST_KERNEL) {
			start = MIN(start, section->address);
			end = MAX(end, section->address + section->size);
		}
	}
	return (struct kernel_extent){ (uint32_t)start - SLACK, (uint32_t)(end - start) + 2 * SLACK,
				       !end          ? 0
				       : image->is64 ? 0x200000
						     : 0x2000 };
}

/*
 * vmlinux keeps no list of what KASLR adjusts: the kernel's addresses, the distances from code to
 * per-CPU data at 0, and as immediate operands its physical addresses and its own offset.
 */
static bool x86_is_moved(const struct comparison *code, struct kernel_extent kernel, size_t at)
{
	const uint8_t *bytes = code->file.bytes + at;
	uint32_t value = (uint32_t)load_uint(bytes, 4, false);
	uint32_t moved = (uint32_t)load_uint(code->logged + at, 4, false) - value;
	bool is_immediate =
		at >= 3 &&
		((bytes[-1] & 0xf8) == 0xb8 || (bytes[-2] == 0x48 && (bytes[-1] & 0xc7) == 0x05) ||
		 ((bytes[-3] & 0xfe) == 0x48 && (bytes[-2] == 0xc7 || bytes[-2] == 0x81)));

	return kernel.step && moved && moved % kernel.step == 0 &&
	       (value - kernel.start < kernel.size ||
		value + (uint32_t)(code->file.address + at) + SLACK < 2 * SLACK ||
		(is_immediate && value < kernel.size));
}

static void excuse_x86(const struct resolver *resolver, struct comparison *code)
{
	struct kernel_extent kernel = x86_extent(&resolver->file->image);

	for (size_t at = 0; at + 6 <= code->file.size; at++) {
		const uint8_t *bytes = code->file.bytes + at;

		for (size_t i = 0; i < COUNT_OF(x86_patch_sites); i++)
			if (!memcmp(bytes, x86_patch_sites[i].start,
				    x86_patch_sites[i].start_length))
				excuse(code, at, x86_patch_sites[i].length);
		excuse(code, at, x86_branch_length(resolver, &code->file, at));
		if (x86_is_moved(code, kernel, at))
			excuse(code, at, 4);
		/* A kprobe is an INT3, or a jump once it is optimised. */
		if (code->logged[at] != *bytes)
			excuse(code, at, code->logged[at] == 0xe9 ? 5 : code->logged[at] == 0xcc);
	}
}

/* ftrace, jump labels and shadow stacks replace hints and branches, and a kprobe is a BRK. */
static void excuse_aarch64(struct comparison *code)
{
	for (size_t at = 0; at + 4 <= code->file.size; at += 4) {
		uint64_t word = load_uint(code->file.bytes + at, 4, false);
		bool is_hint = (word & 0xfffff01f) == 0xd503201f;
		bool is_branch = (word & 0x7c000000) == 0x14000000;

		if (is_hint || is_branch ||
		    (load_uint(code->logged + at, 4, false) & 0xffe0001f) == 0xd4200000)
			excuse(code, at, 4);
	}
}

/* What lies between functions is rewritten for CFI and call thunks, or is data. */
static void excuse_padding(const struct resolver *resolver, struct comparison *code)
{
	for (size_t at = 0; at < code->file.size; at++) {
		const struct function_symbol *function =
			symbol_table_find(resolver->symbols, code->file.address + at);

		if (!function || !function->size || symbol_prefixed_function(function->name))
			excuse(code, at, 1);
	}
}

static bool repeats(const uint8_t *bytes, size_t unit)
{
	return memcmp(bytes, bytes - unit, unit) == 0;
}

/* Where patches are unknown, most of the code has to differ, and not by a run of NOPs. */
static enum code_verdict judge(const struct comparison *code, size_t unit, bool knows_patches)
{
	size_t compared = 0, different = 0, telling = 0;

	for (size_t at = MARGIN; at + unit + MARGIN <= code->file.size; at += unit) {
		const uint8_t *own = code->file.bytes + at, *logged = code->logged + at;

		if (memchr(code->file.is_fixed + at, false, unit))
			continue;
		compared += unit;
		if (memcmp(own, logged, unit) == 0)
			continue;
		different += unit;
		telling += repeats(own, unit) || repeats(logged, unit) ? 0 : unit;
	}
	if (!different)
		return compared < CONVINCING_BYTES ? CODE_UNKNOWN : CODE_SAME;
	return knows_patches || (telling >= CONVINCING_BYTES && 4 * telling >= 3 * compared)
		       ? CODE_DIFFERS
		       : CODE_NEARLY_SAME;
}

enum code_verdict code_check(const struct resolver *resolver, const struct log_report *report,
			     uint64_t pc)
{
	const struct elf_image *image = &resolver->file->image;
	const struct elf_section *section = symbol_table_section(resolver->symbols, pc);
	enum code_patching patching = arch_find(image->machine)->patching;
	struct logged_code logged = report_code(report, image);
	struct comparison code = {
		.file.address = instruction_address(image, pc, ADDRESS_PC) - logged.pc - MARGIN,
		.file.size = MARGIN + logged.size + MARGIN,
	};

	if (!logged.size || !section || !kernel_contents_code(resolver, section, &code.file))
		return CODE_UNKNOWN;
	memcpy(code.logged, code.file.bytes, code.file.size);
	memcpy(code.logged + MARGIN, logged.bytes, logged.size);
	excuse_padding(resolver, &code);
	switch (patching) {
	case PATCHING_X86:
		excuse_x86(resolver, &code);
		return judge(&code, 1, true);
	case PATCHING_AARCH64:
		excuse_aarch64(&code);
		return judge(&code, 4, true);
	default:
		return judge(&code, logged.unit == 4 ? 4 : 2, false);
	}
}
