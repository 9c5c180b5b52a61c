/* What an ELF file is, from its headers, notes, .modinfo, kernel banner and build folders. */
#pragma once

#include "base/json.h"
#include "elf/arch.h"
#include "relocator/engine.h"

/* The index stores these numbers, here and in the two grades: never renumber them. */
enum file_kind {
	KIND_OBJECT,
	KIND_MODULE,
	KIND_KERNEL,
	KIND_EXECUTABLE,
	KIND_LIBRARY,
	KIND_COUNT,
};

/* Among files of one build id, the best is served: see identity_grade(). */
enum debug_grade {
	DEBUG_NONE,
	DEBUG_SYMBOLS, /* a debug file with only symbols, or DWARF without .debug_info */
	DEBUG_FULL,
};

enum code_grade {
	CODE_NONE,
	CODE_WITH_DWARF,
	CODE_STRIPPED,
	CODE_SIGNED,
	CODE_BOOT_IMAGE, /* the kernel in a vmlinuz: the worst, as it has no symbols */
};

/* What a file is wanted for. One file may serve both. */
enum role {
	ROLE_DEBUGINFO,
	ROLE_EXECUTABLE,
};

static inline const char *role_name(enum role role)
{
	return role == ROLE_DEBUGINFO ? "debuginfo" : "executable";
}

/* Plain data, which crosses between processes as it is. */
struct identity {
	struct build_id build_id;
	uint8_t kind;        /* enum file_kind */
	uint8_t debug_grade; /* enum debug_grade */
	uint8_t code_grade;  /* enum code_grade */
	uint8_t bits;
	uint8_t big_endian;
	uint8_t relocatable;      /* ET_REL, so it has a linked view of its own */
	uint8_t portable_differs; /* from the original */
	uint16_t machine;
	struct arch_name arch;
	char name[256];
	char release[128]; /* of the kernel; or empty */
};
DEFINE_ARRAY(identity);

/* How well the file serves in `role`; 0 if not at all. */
static inline unsigned identity_grade(const struct identity *identity, enum role role)
{
	if (role == ROLE_DEBUGINFO)
		return identity->debug_grade;
	return identity->code_grade == CODE_BOOT_IMAGE ? 1 : 2U * identity->code_grade;
}

/* `path` supplies the name and release where the contents do not. The build id may be empty. */
void identity_read(const struct elf_image *image, const char *path, struct identity *identity);

/* Makes a struct that came from another process safe to use. */
void identity_sanitize(struct identity *identity);

const char *file_kind_name(enum file_kind kind);

/* Adds the fields that every summary of a file has. */
void identity_to_json(const struct identity *identity, const struct relocation_counts *relocations,
		      cJSON *summary);
