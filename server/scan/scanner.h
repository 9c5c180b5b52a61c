/* The thread that keeps the index up to date, and what others may know of its work. */
#pragma once

#include "server/scan/claims.h"
#include "server/server.h"

enum chore {
	CHORE_SCAN,
	CHORE_GROOM,
	CHORE_COUNT,
};

struct scan_status {
	bool scanning;
	bool first_scan_pending; /* so a miss proves nothing yet */
	uint64_t scans_completed;
	uint64_t changes; /* rises whenever the index may have gained a file */
	/* Of the new and changed files in the current scan. */
	uint64_t files_total, files_done;
	uint64_t bytes_total, bytes_done;
	uint64_t elves, problems;
	uint64_t files_left; /* that could not be recorded, as on a full disk */
};

MUST_CHECK bool scanner_new(struct server *server, struct scanner **out, struct error *err);
void scanner_free(struct scanner *scanner);

MUST_CHECK bool scanner_start(struct scanner *scanner, struct error *err);

/* Asks the thread to end soon. `scanner` may be NULL. */
void scanner_stop(struct scanner *scanner);
bool scanner_is_stopping(struct scanner *scanner);

/* Has a chore done as soon as the present one ends. */
void scanner_request(struct scanner *scanner, enum chore chore);

struct scan_status scanner_status(struct scanner *scanner);

/*
 * For a miss during the first scan: waits until `changes` differs from `seen`. ERR_BUSY once that
 * scan has taken longer than --startup-wait. ERR_WOULD_BLOCK in place of waiting, unless
 * `may_block`.
 */
MUST_CHECK bool scanner_await_change(struct scanner *scanner, uint64_t seen, bool may_block,
				     struct error *err);

/* For a scan in progress: adds the counts in `step` to the status. */
void scanner_advance(struct scanner *scanner, const struct scan_status *step);

struct claims *scanner_claims(struct scanner *scanner);

/* Whether `path`, which has no symbolic links, lies under --upload-dir. */
bool scanner_is_upload(const struct scanner *scanner, const char *path);

/* Whether the scanner is told for the first time of `path`, a folder that cannot be read. */
bool scanner_first_complaint(struct scanner *scanner, const char *path);
