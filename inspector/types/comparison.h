/* How two types differ, member by member. Members are matched by name. */
#pragma once

#include "inspector/dwarf/enumerators.h"
#include "inspector/types/lookup.h"
#include "inspector/types/record.h"

/* A member at any depth of anonymous types, or an enumerator. */
struct type_part {
	char *name;
	char *type; /* NULL for an enumerator */
	struct record_field field;
	uint64_t base; /* the offset of the field's record */
	struct enumerator enumerator;
	bool follows; /* its value is one more than the last */
};

struct flat_type {
	struct found_type resolved; /* what is under its typedefs */
	uint64_t size;
	struct buffer target; /* what a typedef names, as C */
	ARRAY(struct type_part) parts;
};

enum verdict {
	VERDICT_ADDED,
	VERDICT_REMOVED,
	VERDICT_CHANGED,
	VERDICT_MOVED,
	VERDICT_COUNT,
};

const char *verdict_name(enum verdict verdict);

enum aspect {
	ASPECT_TYPE,
	ASPECT_SIZE,
	ASPECT_BIT_SIZE,
	ASPECT_OFFSET,
	ASPECT_VALUE,
	ASPECT_COUNT,
};

struct difference {
	enum verdict verdict;
	unsigned aspects;                  /* a bit for each that differs */
	const struct type_part *from, *to; /* one may be NULL */
};
DEFINE_ARRAY(difference);

/* A zeroed struct is empty. */
struct comparison {
	struct flat_type from, to;
	struct difference_array differences;
	bool identical;
};

MUST_CHECK bool comparison_init(struct comparison *comparison, struct query *query,
				const struct found_type *from, const struct found_type *to,
				struct error *err);
void comparison_fini(struct comparison *comparison);

/* The same for types that a comparison finds identical, and seldom for others. It is not 0. */
MUST_CHECK bool type_digest(struct query *query, const struct found_type *type, uint64_t *digest,
			    struct error *err);

/* Adds a list for each verdict. */
void describe_differences(const struct difference_array *differences, cJSON *answer);

/* Adds `reason`, if the type differs in a way that no member shows. */
MUST_CHECK bool describe_reason(const struct comparison *comparison, cJSON *answer,
				struct error *err);

/* Whether two types are the same C, though one says `long unsigned int` and one `unsigned long`. */
bool spelled_alike(const char *a, const char *b);

/* The name of the file that declares it, without the folder; or "". */
const char *type_source_name(Dwarf_Die *die);

/*
 * Which of `others` is the same type in another build: preferably one from a source file of the
 * same name, and then one of the same structure.
 */
struct type_variant *type_counterpart(const struct type_variant *variant,
				      struct type_variants others);
