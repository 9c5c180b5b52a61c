/*
 * Which types of two kernels and their modules are worth comparing. A server knows from its search
 * indexes, so that only the files with such a type are opened.
 *
 * It travels as the header, and then the files, the types and their names.
 */
#pragma once

#include "base/buffer.h"
#include "base/build_id.h"
#include "inspector/dwarf/type_kind.h"

/* Why the modules are left out. */
enum modules_omission {
	MODULES_INCLUDED,
	MODULES_UNINDEXED,
	MODULES_NO_SEARCH,
	MODULES_ONE_SIDED,
	MODULES_OMISSION_COUNT,
};

/* Plain data. Of each pair, the old kernel's comes first. */
struct diff_plan_header {
	uint32_t file_count, type_count;
	uint32_t modules[2];        /* whose types are known */
	uint32_t unread_modules[2]; /* whose types are not, or only in part */
	uint8_t omission;
	bool is_scanning; /* so there may be more modules */
};

/* Plain data. A type that several files of a kernel have is listed for the first. */
struct planned_type {
	uint64_t key;  /* the same for copies of a type, in both kernels */
	uint32_t name; /* an offset in `names` */
	uint32_t file; /* a position in `files` */
	uint8_t kind, side;
	struct type_id id;
};

/* A zeroed struct is empty. */
struct diff_plan {
	struct diff_plan_header header;
	struct build_id_array files;
	ARRAY(struct planned_type) types;
	struct buffer names; /* each with a NUL */
};

void diff_plan_fini(struct diff_plan *plan);

void diff_plan_write(const struct diff_plan *plan, struct buffer *out);

/* Leaves the types in order of name, kind, side and file. */
MUST_CHECK bool diff_plan_read(struct diff_plan *plan, struct bytes bytes, struct error *err);

static inline const char *diff_plan_name(const struct diff_plan *plan,
					 const struct planned_type *type)
{
	return buffer_text(&plan->names) + type->name;
}
