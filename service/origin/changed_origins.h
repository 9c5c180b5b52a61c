/*
 * Requests notice that a scanned file has changed or gone long before the next scan is due. They
 * note it here, and the scanner comes early. Any thread may call these.
 */
#pragma once

#include "base/key_map.h"
#include "indexer/origin.h"

struct changed_origins {
	pthread_mutex_t lock; /* guards all below */
	pthread_cond_t scan_ended;
	struct key_map
		noted; /* a file as it was seen, and the number of the scan that sees it too */
	double forget_at;
	uint64_t scans_begun, scans_ended, scan_wanted;
};

#define CHANGED_ORIGINS_INIT                                                                       \
	((struct changed_origins){ PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER })

void changed_origins_fini(struct changed_origins *changes);

/*
 * Returns the number of the scan that will look at the file, or has. One that stays as it is, as on
 * a share that is down, costs one scan a minute. It may block.
 */
uint64_t changed_origins_note(struct changed_origins *changes, const struct origin *origin);

/* Waits until that scan has ended, or for so many seconds. */
void changed_origins_await(struct changed_origins *changes, uint64_t scan, double seconds);

/* The rest is for the scanner. After the last, nobody waits. */
bool changed_origins_want_scan(struct changed_origins *changes);
void changed_origins_begin_scan(struct changed_origins *changes);
void changed_origins_end_scan(struct changed_origins *changes);
void changed_origins_stop(struct changed_origins *changes);
