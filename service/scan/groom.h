/*
 * Forgets the scanned files that have been deleted or changed. Such a file may be elsewhere now, so
 * it is first noted as departed, and forgotten once a scan has recorded all that is new.
 */
#pragma once

#include "service/scan/context.h"

/* A zeroed struct is empty. */
struct departures {
	struct key_map rows;
	struct key_map recorded, left; /* traits of the files that the scan found new */
};

void departures_fini(struct departures *departures);

/*
 * Notes the departed, and forgets at once what is excluded or lost; it returns how many of those. A
 * scan gives the rows that it has `seen` as keys, and those are passed over. With NULL every
 * package is checked; with -r, against the include and exclude patterns too.
 */
uint64_t groom_find(struct scan_context *scan, const struct key_map *seen,
		    struct departures *departures);

/* For each file that the scan found new, after it has been at it. */
void groom_note_arrival(struct scan_context *scan, const char *path, struct stamp stamp,
			struct departures *departures);

/*
 * Returns how many it forgot. It spares a file that may be one that the scan could not record, and
 * one whose folder is away.
 */
uint64_t groom_forget(struct scan_context *scan, const struct departures *departures);
