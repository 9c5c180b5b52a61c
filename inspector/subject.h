/*
 * A file that is open for questions. One thread at a time may use it.
 *
 * Every address in a subject, in its sections and its DWARF alike, is the file's own; for an ET_REL
 * file that means the default layout from SUBJECT_BASE.
 */
#pragma once

#include <elfutils/libdw.h>

#include "base/file.h"
#include "base/spool.h"
#include "base/workspace.h"
#include "inspector/identity.h"

/* Not 0, which in DWARF marks discarded code. Every section's alignment divides it. */
#define SUBJECT_BASE UINT64_C(0x10000000)

struct catalog;

struct subject {
	struct identity identity;
	/*
	 * The original or the portable view. Never write to its bytes. Symbols of ET_REL are
	 * section offsets.
	 */
	struct elf_image image;
	const struct workspace *workspace;

	/* The rest is private. */
	unsigned holders;
	struct mapping file;
	struct spool readable; /* what libdw is given, if it cannot read `file` */
	struct mapping writable;
	struct elf_image dwarf_image;
	int fd;
	Elf *elf;
	Dwarf *dwarf;
	struct subject *supplement;
	struct buffer attachments;
};

/* Takes over `fd`, whose first `size` bytes are the file. `workspace` must outlive the subject. */
MUST_CHECK bool subject_new(int fd, uint64_t size, const struct identity *identity,
			    const struct workspace *workspace, struct subject **out,
			    struct error *err);

/* A subject is freed when its last holder lets go; subject_new() makes the first. */
struct subject *subject_hold(struct subject *subject);
void subject_release(struct subject *subject);
DEFINE_AUTO_FREE(struct subject, subject_release)

/*
 * The file's DWARF, relocated, inflated and joined to its dwz supplement, which comes from
 * `catalog`. The subject owns it. Without usable DWARF the error is ERR_BAD_INPUT, and says why.
 *
 * libdw opens a path from the file if it is asked for the sub-DIE of a skeleton unit: never pass a
 * `subdie` to dwarf_get_units() or dwarf_cu_info() for one.
 */
MUST_CHECK bool subject_dwarf(struct subject *subject, struct catalog *catalog, Dwarf **dwarf,
			      struct error *err);

/* After subject_dwarf(): the image that libdw reads, with its DWARF relocated and inflated. */
static inline const struct elf_image *subject_dwarf_image(const struct subject *subject)
{
	return &subject->dwarf_image;
}

/* The dwz supplement that subject_dwarf() has joined to it, or NULL. */
static inline const struct subject *subject_supplement(const struct subject *subject)
{
	return subject->supplement;
}

/*
 * Something that is computed from a subject once and lives as long, such as an index of its types.
 */
struct attachment_type {
	bool (*build)(struct subject *subject, struct catalog *catalog, void **out,
		      struct error *err);
	void (*destroy)(void *attachment);
};

/* Builds the attachment of this type unless the subject has it. A failure is not remembered. */
MUST_CHECK bool subject_attachment(struct subject *subject, const struct attachment_type *type,
				   struct catalog *catalog, void **out, struct error *err);
