/* The work on one package of a repository. Each of these blocks. */
#pragma once

#include "service/remote/checked_download.h"
#include "service/scan/scan_file.h"

struct package_fetch {
	struct file_scan scan_file; /* private */
	struct remote *remote;      /* borrowed, as is `scan` */
	struct scan_context *scan;
	struct remote_package package;
	bool is_awaited;                  /* by a request */
	struct checked_download download; /* private */
	atomic_bool is_downloading;       /* so `download` may be asked how far it is */
	_Atomic uint64_t scanned;         /* bytes of the package */
};

void package_fetch_fini(struct package_fetch *fetch);

/*
 * Downloads, checks and scans it, so that its files are served. For a package that has been read
 * before, it does what is left to do: keeping it, or scanning it again within other limits.
 */
MUST_CHECK bool package_fetch_read(struct package_fetch *fetch, struct error *err);

/* Records no more of it than its build ids. */
MUST_CHECK bool package_fetch_learn(struct package_fetch *fetch, struct error *err);

/* How many of its bytes are done. Any thread may ask. */
uint64_t package_fetch_progress(struct package_fetch *fetch);
