/* Finds out what the file at an index's path is, without changing it or making files beside it. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

enum probe_verdict {
	PROBE_ABSENT, /* or empty */
	PROBE_OURS,
	PROBE_ELFUTILS,
	PROBE_DAMAGED,
};

struct probe {
	enum probe_verdict verdict;
	ino_t inode;
};

/* Fails for a newer format, and for a sound database of some other program. */
MUST_CHECK bool probe_index(const char *path, struct probe *probe, struct error *err);
