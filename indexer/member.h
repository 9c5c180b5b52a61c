/* What a scan learns about the files in a package. All of it is plain data. */
#pragma once

#include "inspector/identity.h"

/* Names a file's bytes, once a MEMBER_PACKED has been unpacked. */
struct content {
	uint64_t digest; /* XXH3 */
	uint64_t size;
};

enum member_form {
	MEMBER_PLAIN,
	MEMBER_PACKED, /* an ELF file that is compressed, or in a boot image */
	MEMBER_ARCHIVE,
};

enum {
	MEMBER_OFFSET_UNKNOWN = -1
};

/* A regular file in a package. A loose file is its own package, with one member. */
struct member {
	uint32_t number;   /* within the package, from 1 */
	uint32_t parent;   /* the number of the nested archive that holds it, or 0 */
	uint32_t position; /* among the entries of its archive, from 1; 0 for a file by itself */
	uint32_t form;     /* enum member_form */
	int64_t offset;    /* of its bytes in that archive, decompressed */
	uint64_t packed_size;
	int64_t mtime; /* in seconds */
	struct content content;
	uint64_t key_namespace; /* see store/key.h; it is not in the index */
};

/* For a member that is an ELF file with a build id. */
struct elf_facts {
	struct identity identity;
	struct relocation_counts relocations;
};
