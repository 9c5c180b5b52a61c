/* What a scan learns about the files in a package. All of it is plain data. */
#pragma once

#include <errno.h>
#include <sys/stat.h>

#include "inspector/identity.h"

/* Tells whether a scanned file has changed. No inode, so that replicas can share an index. */
struct stamp {
	uint64_t size;
	int64_t mtime_ns;
};

static inline struct stamp stamp_of(const struct stat *status)
{
	uint64_t mtime =
		(uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;

	return (struct stamp){ (uint64_t)status->st_size, (int64_t)mtime };
}

static inline bool stamp_equal(struct stamp a, struct stamp b)
{
	return a.size == b.size && a.mtime_ns == b.mtime_ns;
}

/* Whether the file at `path` is still the one that had this stamp. */
static inline bool stamp_is_current(struct stamp stamp, const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && stamp_equal(stamp, stamp_of(&status));
}

/* Whether it is known not to be. A file on a share that is down is neither current nor changed. */
static inline bool stamp_has_changed(struct stamp stamp, const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return errno == ENOENT || errno == ENOTDIR;
	return !stamp_equal(stamp, stamp_of(&status));
}

/* Names a file's bytes, once a compressed module has been unpacked. */
struct content {
	uint64_t digest; /* XXH3 */
	uint64_t size;
};

enum member_form {
	MEMBER_PLAIN,
	MEMBER_COMPRESSED_MODULE,
	MEMBER_ARCHIVE,
};

enum {
	MEMBER_OFFSET_UNKNOWN = -1
};

/* A regular file in a package. A loose file is its own package, with one member. */
struct member {
	uint32_t number;   /* within the package, from 1 */
	uint32_t parent;   /* the number of the nested archive that holds it, or 0 */
	uint32_t position; /* among the entries of the archive that holds it */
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
