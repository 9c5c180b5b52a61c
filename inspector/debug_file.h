/*
 * A file that is open for questions. One thread at a time may use it.
 *
 * Every address in a file, in its sections and its DWARF alike, is the file's own; for an ET_REL
 * file that means the default layout from DEBUG_FILE_BASE.
 */
#pragma once

#include <elfutils/libdw.h>

#include "base/spool.h"
#include "base/workspace.h"
#include "inspector/catalog.h"
#include "inspector/dwarf/skeletons.h"

/* Not 0, which in DWARF marks discarded code. Every section's alignment divides it. */
#define DEBUG_FILE_BASE UINT64_C(0x10000000)

/* A file that another holds, as what was computed from that one points into it. */
struct companion {
	struct debug_file *file;
	enum role role;
};

struct debug_file {
	struct identity identity;
	uint64_t version;       /* for its catalog, to tell copies of one build id apart */
	uint64_t split_version; /* for its catalog, to tell whether .dwo files have come since */
	ARRAY(struct companion) companions;
	/* The original or portable view; never write to it. ET_REL symbols are section offsets. */
	struct elf_image image;
	const struct workspace *workspace;
	struct skeletons skeletons; /* empty until debug_file_dwarf() */
	struct bytes index;         /* empty in a real file; see file_index.h */
	bool is_rejected;           /* see file_index_reject() */

	/* The rest is private. */
	unsigned holders;
	struct mapping mapped;
	struct spool readable; /* what libdw is given, if it cannot read `mapped` */
	struct mapping writable;
	bool info_is_changed; /* there, so its pages are the only copy */
	struct elf_image dwarf_image;
	int fd;
	struct stamp stamp; /* of `fd`, when it was mapped */
	Elf *elf;
	Dwarf *dwarf;
	struct debug_file *supplement;
	ARRAY(struct attachment) attachments;
};

/* Takes over `fd`, whose first `size` bytes are the file. `workspace` must outlive the file. */
MUST_CHECK bool debug_file_new(int fd, uint64_t size, const struct identity *identity,
			       const struct workspace *workspace, struct debug_file **out,
			       struct error *err);

/* A file without contents, for file_index_open(); or NULL. */
struct debug_file *debug_file_allocate(const struct identity *identity,
				       const struct workspace *workspace);

static inline bool debug_file_is_index(const struct debug_file *file)
{
	return file->index.size != 0;
}

/* False once it or a companion has been written to: nothing read from it can then be trusted. */
bool debug_file_is_intact(const struct debug_file *file);

/* A file is freed when its last holder lets go; debug_file_new() makes the first. */
void debug_file_release(struct debug_file *file);
DEFINE_AUTO_FREE(struct debug_file, debug_file_release)

/* Keeps `companion`, which a catalog gave for `role`, for as long as `file` lives. */
MUST_CHECK bool debug_file_keep(struct debug_file *file, struct debug_file *companion,
				enum role role, struct error *err);

/*
 * The file's DWARF, relocated, inflated and joined to its dwz supplement and to those of its split
 * units that `catalog` has. The file owns it. Without usable DWARF the error is ERR_BAD_INPUT, and
 * says why.
 *
 * libdw opens a path from the file if it is asked for the sub-DIE of a skeleton unit: never pass a
 * `subdie` to dwarf_get_units() or dwarf_cu_info() for one.
 */
MUST_CHECK bool debug_file_dwarf(struct debug_file *file, struct catalog *catalog, Dwarf **dwarf,
				 struct error *err);

/* After debug_file_dwarf(): the image that libdw reads, with its DWARF relocated and inflated. */
static inline const struct elf_image *debug_file_dwarf_image(const struct debug_file *file)
{
	return &file->dwarf_image;
}

/* After debug_file_dwarf(): unmaps what it can of .debug_info, which comes back as it is read. */
void debug_file_drop_dwarf_pages(const struct debug_file *file);

/* The dwz supplement that debug_file_dwarf() has joined to it, or NULL. */
static inline const struct debug_file *debug_file_supplement(const struct debug_file *file)
{
	return file->supplement;
}

/* What is computed from a file once and lives as long, such as an index of its types. */
struct attachment_type {
	size_t size;
	/* Fills `size` bytes of zeros, which stay where they are. */
	bool (*init)(void *attachment, struct debug_file *file, struct catalog *catalog,
		     struct error *err);
	void (*fini)(void *attachment); /* follows a failed `init` too; it may be NULL */
};

/* Builds the attachment of this type unless the file has it. A failure is not remembered. */
MUST_CHECK bool debug_file_attachment(struct debug_file *file, const struct attachment_type *type,
				      struct catalog *catalog, void **out, struct error *err);

/* Frees them all. Nothing that came from one may be used again. */
void debug_file_drop_attachments(struct debug_file *file);

/* The same, and closes its DWARF, unless another file holds it. Both come back when asked for. */
void debug_file_unload(struct debug_file *file);
