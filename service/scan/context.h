/* What the parts of this folder work with. */
#pragma once

#include "base/key_map.h"
#include "indexer/index/index.h"
#include "service/origin/origin.h"
#include "service/scan/absences.h"
#include "service/scan/path_locks.h"
#include "service/scan/scan_state.h"

/* Times are in seconds. */
struct scan_config {
	struct scan_rules rules;
	struct string_array paths;
	const char *upload_dir; /* or NULL */
	uint64_t total_upload_size;
	uint64_t rescan_time, groom_time, startup_wait;
	uint64_t checkpoint_files; /* between extra checkpoints of the index; 0: none */
	bool regex_groom, max_groom;
	bool passive; /* another process writes the index */
};

struct scan_context {
	/* These are borrowed. */
	const struct scan_config *config;
	const struct origin_opener *origins;
	const struct workers *workers;
	struct index *index;
	struct store *store;
	struct metrics *metrics;
	/* Reads the repositories' indexes, beside each scan. NULL if there are none. */
	void (*list_repositories)(void *lister);
	void *lister;

	struct scan_state state;
	struct path_locks locks;
	struct path upload_dir;    /* resolved; or empty */
	struct key_map unreadable; /* the folders that have been logged; for scan passes alone */
	struct absences absences;
};
