/* Makes store entries. This parses files, so a server calls it only in its workers. */
#pragma once

#include "base/spool.h"
#include "indexer/store/entry.h"

/* The way to the store, which another process may own. */
struct store_port {
	/* Whether to make an entry that nobody has asked for. */
	bool (*wants)(struct store_port *self, const struct store_key *key, bool *wanted,
		      struct error *err);
	/* Offers a finished entry. `fd` stays the caller's. */
	bool (*offer)(struct store_port *self, const struct store_key *key, int fd,
		      struct error *err);
};

/* What is kept from one file to the next. One thread at a time may use it. */
struct preparer {
	const struct workspace *workspace; /* borrowed, as is `port` */
	struct store_port *port;
	unsigned threads; /* that one job may use */
	struct spool file;
	struct entry_writer *writer;
};

MUST_CHECK bool preparer_init(struct preparer *preparer, const struct workspace *workspace,
			      struct store_port *port, unsigned threads, struct error *err);
void preparer_fini(struct preparer *preparer);

/*
 * Offers a view, under `key`, of the sealed contents of preparer->file, which that spoils. For the
 * original view they need not be ELF. `report` may be NULL.
 */
MUST_CHECK bool prepare_view(struct preparer *preparer, enum view view, const struct layout *layout,
			     const struct store_key *key, enum encoding encoding,
			     struct relocation_report *report, struct error *err);

/* These offer, under `key`, an entry made from another. */
MUST_CHECK bool prepare_copy(struct preparer *preparer, const struct stored *source,
			     enum encoding encoding, const struct store_key *key,
			     struct error *err);
MUST_CHECK bool prepare_linked(struct preparer *preparer, const struct stored *portable,
			       const struct layout *layout, const struct store_key *key,
			       struct error *err);
/* ERR_NOT_FOUND if the file has no such section, or holds no bytes for it. */
MUST_CHECK bool prepare_section(struct preparer *preparer, const struct stored *plain,
				const char *name, const struct store_key *key, struct error *err);
