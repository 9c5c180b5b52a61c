/* Where a file's bytes come from. service/origin/origin.h opens one, and tells if it is current. */
#pragma once

#include "base/file.h"
#include "indexer/member.h"

enum origin_kind {
	ORIGIN_LOCAL, /* a package or a loose file on this machine */
	ORIGIN_UPLOAD,
	ORIGIN_UPSTREAM,   /* in no index. `loose` and `path` are what that server said */
	ORIGIN_REPOSITORY, /* `path` is the package's URL, and its time is when it was read */
};

enum remote_kind {
	REMOTE_DEBUGINFO,
	REMOTE_EXECUTABLE,
	REMOTE_SOURCE,
};

/* What an upstream server is asked for. */
struct remote_name {
	enum remote_kind kind;
	struct build_id id;
	struct path source; /* absolute, for REMOTE_SOURCE; else empty */
};

/* Plain data. */
struct origin {
	enum origin_kind kind;
	bool loose; /* a file by itself, not an archive */
	struct path path;
	union {
		struct {
			int64_t row; /* in the index; 0 before it is recorded */
			struct stamp stamp;
		};
		struct {
			struct remote_name name;
			struct content content;
		} upstream;
	};
};

/*
 * Tells a search which origins to prefer, such as those that are unchanged. Another is still found
 * if none of those is as good, since the store may have its files.
 */
typedef bool origin_filter(const struct origin *origin);

/* A member of an origin, with all that it takes to get its bytes. Plain data. */
struct located_file {
	struct origin origin;
	struct member member;
	struct elf_facts elf; /* zeros for a member that is not ELF */
	struct path name;     /* of the member; for a loose file, its path again */
	bool package_has_problems;
};
