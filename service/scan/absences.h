/*
 * Tells a file that was deleted from one whose folder is away, as when a share is not mounted. What
 * is left of that is an empty folder, or none. For the scanner's thread alone.
 */
#pragma once

#include "base/buffer.h"
#include "base/key_map.h"

/* A zeroed struct knows of none. */
struct absences {
	/* Hashes of the folders that are away, and since when: in this scan, and in the last. */
	struct key_map now, before;
	time_t last_scan;  /* when it began; 0 before the first */
	bool is_overruled; /* until the next scan ends, no folder is away */
};

void absences_fini(struct absences *absences);

struct missing_file {
	const char *path;
	time_t written; /* if the server put it there itself; else 0 */
};

/*
 * Whether the file's folder is away, and has not been for over `patience` seconds; 0 is for ever.
 * `roots` are the scanned paths. It logs each folder once.
 */
bool absences_cover(struct absences *absences, struct missing_file file,
		    const struct string_array *roots, uint64_t patience);

/* Forgets the folders that this scan did not ask about. */
void absences_end_scan(struct absences *absences, time_t began);
