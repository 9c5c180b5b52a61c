/* Finds the code that `function+0x10/0x40` stands for, as a kernel prints it. */
#pragma once

#include "inspector/addresses/resolver.h"

enum {
	CANDIDATES_MAX = 16,
	SYMBOL_NAME_MAX = 1024, /* twice the kernel's limit */
};

struct printed_symbol {
	char name[SYMBOL_NAME_MAX];
	uint64_t offset;
	uint64_t size; /* to the kernel's next symbol; 0 if it is not given */
	enum address_use use;
	bool is_guess; /* any word of a stack, rather than a frame's return address */
};

/* How well a function agrees with the printed size, from worst to best. */
enum size_fit {
	FIT_NONE,
	FIT_IF_STRIPPED, /* the loaded module may have lacked its local symbols */
	FIT_STRIPPED,    /* the same, and the size reaches the next global symbol exactly */
	FIT_POSSIBLE,
	FIT_EXACT,
};

/* Addresses are the file's. */
struct code_location {
	uint64_t address;
	enum address_use use;
	uint64_t padding; /* how far `address` lies before the function whose padding it is in */
};

struct function_match {
	/* The functions of that name that fit the size best. */
	size_t function_count;
	const struct function_symbol *function; /* the first, or NULL */
	enum size_fit fit;

	/* One for each of them that holds the offset. */
	struct code_location locations[CANDIDATES_MAX];
	size_t count;
};

/*
 * Fills `match` in any case, and fails unless that is one function and one location. `resolver`
 * must be prepared.
 */
MUST_CHECK bool function_match_find(const struct resolver *resolver,
				    const struct printed_symbol *printed,
				    struct function_match *match, struct error *err);

/* Whether the size leaves doubt that the file is the one that printed it; `doubt` then says so. */
bool function_match_doubt(const struct resolver *resolver, const struct printed_symbol *printed,
			  const struct function_match *match, struct error *doubt);

/* As resolver_describe(). */
MUST_CHECK bool code_location_describe(struct resolver *resolver,
				       const struct code_location *location, cJSON *result,
				       struct error *err);
