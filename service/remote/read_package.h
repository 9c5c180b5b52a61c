/* A repository's package after it has been read: where its bytes are to be had again. */
#pragma once

#include "service/remote/package_ranges.h"

/*
 * From --keep-dir, the store or its repository; only the last needs a supplier. ERR_NOT_FOUND if it
 * is gone. The caller owns the descriptor, and the supplier if there is one.
 */
MUST_CHECK bool read_package_open(struct remote *remote, const struct origin *origin,
				  struct region *contents, struct byte_supplier **supplier,
				  struct error *err);

/* Copies it to --keep-dir. */
MUST_CHECK bool read_package_keep(struct remote *remote, const struct remote_package *package,
				  struct region contents, struct error *err);

/* Puts all of it in the store, if that has room: for a package from which many small files come. */
void read_package_store(struct remote *remote, const struct remote_package *package,
			struct region contents);

/* Whether the store has something of the file that can still be served. */
typedef bool stored_file_test(struct store *store, const struct worker_config *workers,
			      const struct located_file *file);

/*
 * For a package whose bytes have proved wrong: lets go of a kept copy that is to blame, so that it
 * is fetched again. False if no repository has it any more.
 */
bool read_package_mend(struct remote *remote, const struct origin *origin);

/*
 * Whether it has long been gone, and nothing of it is left. Notices if its kept copy is missing,
 * unless that `may_return`.
 */
bool read_package_is_lost(struct remote *remote, const struct origin *origin,
			  stored_file_test *is_stored,
			  bool (*may_return)(void *context, const char *path), void *context);
