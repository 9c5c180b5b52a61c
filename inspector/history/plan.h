/*
 * Where a history is to look. Whoever has the kernels plans it: a server from its index, or relinfo
 * from its operands.
 */
#pragma once

#include "inspector/identity.h"

enum {
	HISTORY_MODULES_MAX = 32
};

/* Why a kernel, or the rest of its modules, could not be searched. */
enum omission {
	OMISSION_NONE,
	/* These end by themselves. */
	OMISSION_UNINDEXED,
	OMISSION_NAMES_PENDING,
	/* These two end once the kernel is fetched. */
	OMISSION_LISTED,
	OMISSION_EVICTED,
	/* These last. */
	OMISSION_NO_DWARF,
	OMISSION_NO_SEARCH,
	OMISSION_TOO_MANY_MODULES,
	OMISSION_TOO_MUCH_DWARF,
	OMISSION_UNREADABLE,
	OMISSION_NEEDLESS, /* of modules, as vmlinux has the name */
	OMISSION_COUNT,
};

/* Plain data. */
struct history_kernel {
	char release[128];
	struct arch_name arch;
	struct build_id build_id; /* of vmlinux; it may be unknown */
	bool has_dwarf;           /* in vmlinux */
	bool has_unread_modules;  /* some will never be searched, and that is no omission */
	uint8_t omission;         /* of the whole kernel */
	uint8_t module_omission;  /* becomes the kernel's, if the name is found nowhere else */
	uint8_t module_count;
	struct build_id modules[HISTORY_MODULES_MAX]; /* those that may have the name */
};
DEFINE_ARRAY(history_kernel);

static inline void history_kernel_add_module(struct history_kernel *kernel,
					     const struct build_id *id)
{
	for (size_t i = 0; i < kernel->module_count; i++)
		if (build_id_equal(&kernel->modules[i], id))
			return;
	if (kernel->module_count == HISTORY_MODULES_MAX)
		kernel->module_omission = OMISSION_TOO_MANY_MODULES;
	else
		kernel->modules[kernel->module_count++] = *id;
}

/* Plain data. */
struct history_plan {
	/* Once files of so many bytes have been read for want of an index, no more are. */
	uint64_t dwarf_budget;
	bool is_scanning; /* so there may be more kernels */
	bool has_upstream;
};
