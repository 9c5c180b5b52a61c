/* The memory of a process or a kernel: which file each run-time address belongs to. */
#pragma once

#include "inspector/addresses/placement.h"
#include "inspector/addresses/resolver.h"

enum {
	SPACE_MODULES_MAX = 4096
};

struct space_module {
	struct placement placement;
	/* Its file is the index, the debuginfo, or else the executable; NULL if `missing` says why
	 * not. */
	struct resolver resolver;
	struct error missing;
	struct range_map areas; /* private; by the file's address */
};

/* Good for the length of one question. A zeroed struct is empty. */
struct address_space {
	struct space_module *modules; /* in the order given */
	size_t module_count;
	ARRAY(struct area) areas; /* private, as is the rest */
	struct range_map by_address;
	uint64_t dwarf_budget; /* 0 if all of the files fit in it */
};

/*
 * Reads a request's `modules`, which must outlive the space, and opens their files. A file that
 * cannot be opened is no failure. Call address_space_fini() whether or not this succeeds.
 */
MUST_CHECK bool address_space_init(struct address_space *space, struct catalog *catalog,
				   const cJSON *modules, struct error *err);
void address_space_fini(struct address_space *space);

/*
 * Closes the DWARF of the modules, but for the largest, if it has grown to a good part of the
 * worker's memory. Nothing that came from a resolver may be in use.
 */
void address_space_make_room(struct address_space *space);

struct module_address {
	struct space_module *module;
	uint64_t address; /* the file's */
};

/*
 * Finds the file that holds the instruction for `address`, and what `address` is in it. Of modules
 * that overlap, the one that starts last wins. After a failure, found->module is the module that
 * the message blames, or NULL.
 */
MUST_CHECK bool address_space_locate(const struct address_space *space, uint64_t address,
				     enum address_use use, struct module_address *found,
				     struct error *err);

/* The reverse: the run-time address for one of the module's file. False if that is not mapped. */
MUST_CHECK bool address_space_place(const struct address_space *space,
				    const struct space_module *module, uint64_t own,
				    enum address_use use, uint64_t *address);

/*
 * Fills an item of `results`, which `out` has open, with "frames" or else "error". It fails only
 * for want of memory.
 */
MUST_CHECK bool address_space_describe(const struct address_space *space, uint64_t address,
				       enum address_use use, struct json_writer *out,
				       struct error *err);
