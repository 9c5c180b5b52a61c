/*
 * The result of scanning one package, as a stream of records. A worker writes it; the index reads
 * it, trusting nothing. It is never stored, so the format has no version.
 */
#pragma once

#include "base/cursor.h"
#include "base/stream.h"
#include "indexer/member.h"

enum finding_type {
	FINDING_FILE,    /* name, member */
	FINDING_ELF,     /* name, member, elf */
	FINDING_LINK,    /* `name` is a hard link to `detail`; member has its number and parent */
	FINDING_PROBLEM, /* member `name`, or the package if that is empty; `detail` says why */
	/* These two come last, if at all; see package/provenance.h. */
	FINDING_BUILT_FROM, /* source package `name`, of version `detail` */
	FINDING_SOURCES_OF, /* the same, and its members are those sources */
	FINDING_TYPE_COUNT,
};

struct finding {
	enum finding_type type;
	const char *name; /* borrowed, as is `detail` */
	const char *detail;
	struct member member;
	struct elf_facts elf;
};

MUST_CHECK bool finding_write(const struct finding *finding, struct writer *out, struct error *err);

/* Reads the next record; false at the end, and for a malformed one, which fails the cursor. */
bool finding_read(struct cursor *findings, struct finding *finding);
