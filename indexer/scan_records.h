/*
 * The result of scanning one package, as a stream of records. A worker writes it; the index reads
 * it, trusting nothing. Only the record of an upstream file is ever stored, and has a version.
 */
#pragma once

#include "base/stream.h"
#include "indexer/member.h"

enum scan_record_type {
	RECORD_FILE,    /* name, member */
	RECORD_ELF,     /* name, member, elf */
	RECORD_LINK,    /* `name` is a hard link to `detail`; member has its number and parent */
	RECORD_PROBLEM, /* member `name`, or the package if that is empty; `detail` says why */
	/* These two come last, if at all; see package/provenance.h. */
	RECORD_BUILT_FROM, /* source package `name`, of version `detail` */
	RECORD_SOURCES_OF, /* the same, and its members are those sources */
	RECORD_WARNING,    /* no damage: a member that is left out, or not wholly relocated */
	RECORD_DWO_ID,     /* `member` holds the split unit whose id is `detail`, in hexadecimal */
	RECORD_RAW_KERNEL, /* name, elf: the kind, build id and release of one that is not served */
	RECORD_TYPE_COUNT,
};

struct scan_record {
	enum scan_record_type type;
	const char *name; /* borrowed, as is `detail` */
	const char *detail;
	struct member member;
	struct elf_facts elf;
};

MUST_CHECK bool scan_record_write(const struct scan_record *record, struct writer *out,
				  struct error *err);

/* Reads the next record; false at the end, and for a malformed one, which fails the cursor. */
bool scan_record_read(struct cursor *records, struct scan_record *record);
