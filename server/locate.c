#include "server/locate.h"

#include "server/federation/federation.h"
#include "server/scan/listed.h"
#include "server/scan/scanner.h"

/* How many packages one request may have taken in ahead of the scan. */
enum {
	LISTED_PACKAGES_MAX = 16
};

struct hunt {
	struct server *server;
	const struct request *asker; /* or NULL */
	const struct build_id *id;
	enum role role;
	bool may_block;
};

/* Clients keep what they get, so a file without DWARF is a last resort. */
static bool is_best_possible(const struct hunt *hunt, const struct origin *origin)
{
	return hunt->role != ROLE_DEBUGINFO || origin->elf.identity.debug_grade == DEBUG_FULL;
}

/*
 * Looks in the index, after taking in the waiting packages that list the id. A file that is not the
 * best possible is found too.
 */
static bool look_locally(struct hunt *hunt, bool lists_exist, struct origin *origin,
			 struct error *err)
{
	struct server *server = hunt->server;

	for (unsigned taken = 0;; taken++) {
		struct announcement package;
		/* Before the look-up, as recording a package forgets its list. */
		bool is_listed = lists_exist && taken < LISTED_PACKAGES_MAX &&
				 index_find_announced(server->index, hunt->id, &package, err);
		bool found = index_find(server->index, hunt->id, hunt->role, origin, err);

		if (!is_listed || (found && is_best_possible(hunt, origin)))
			return found;
		if (server->options->passive)
			return found || fail(err, ERR_BUSY, "its package is waiting to be scanned");
		if (!hunt->may_block)
			return fail(err, ERR_WOULD_BLOCK, "its package must be scanned first");
		if (!listed_take_in(server, &package, err))
			return found;
	}
}

/* Leaves `origin` alone unless upstream has a file, and a better one if `has_local`. */
static bool look_upstream(const struct hunt *hunt, bool has_local, struct origin *origin,
			  struct error *err)
{
	struct origin remote;

	if (!federation_find(hunt->server, hunt->asker, hunt->id, hunt->role, hunt->may_block,
			     &remote, err))
		return false;
	if (has_local && !is_best_possible(hunt, &remote))
		return fail(err, ERR_NOT_FOUND, "upstream has no DWARF either");
	*origin = remote;
	return true;
}

static bool run_hunt(struct hunt *hunt, bool may_ask_upstream, struct origin *origin,
		     struct error *err)
{
	struct server *server = hunt->server;
	struct error upstream;

	upstream.kind = ERR_NOT_FOUND;
	for (bool asked = !may_ask_upstream || !server->federation;;) {
		/* Before the look-up, so that no change can slip between the two. */
		struct scan_status status = scanner_status(server->scanner);
		bool found = look_locally(hunt, status.scanning || server->options->passive, origin,
					  err);

		if (found ? is_best_possible(hunt, origin) : err->kind != ERR_NOT_FOUND)
			return found;
		if (!asked && look_upstream(hunt, found, origin, &upstream))
			return true;
		asked = true;
		if (upstream.kind == ERR_WOULD_BLOCK || !status.first_scan_pending) {
			if (upstream.kind != ERR_NOT_FOUND)
				*err = upstream;
			return found && upstream.kind != ERR_WOULD_BLOCK;
		}
		if (!scanner_await_change(server->scanner, status.changes, hunt->may_block, err))
			return found && err->kind != ERR_WOULD_BLOCK;
	}
}

bool locate(struct server *server, const struct build_id *id, enum role role, bool may_block,
	    struct origin *origin, struct error *err)
{
	return run_hunt(&(struct hunt){ server, NULL, id, role, may_block }, true, origin, err);
}

bool locate_local(struct server *server, const struct build_id *id, enum role role, bool may_block,
		  struct origin *origin, struct error *err)
{
	return run_hunt(&(struct hunt){ server, NULL, id, role, may_block }, false, origin, err);
}

bool locate_for(const struct request *request, const struct build_id *id, enum role role,
		struct origin *origin, struct error *err)
{
	if (federation_is_loop(request))
		return fail(err, ERR_NOT_FOUND, "the request has been through this server before");
	return run_hunt(&(struct hunt){ request->server, request, id, role, request->may_block },
			true, origin, err);
}

bool locate_pair(struct server *server, const struct build_id *id, struct file_pair *pair,
		 struct error *err)
{
	if (!index_find_pair(server->index, id, pair, err))
		return false;
	for (enum role role = ROLE_DEBUGINFO; role <= ROLE_EXECUTABLE && !file_pair_exists(pair);
	     role++) {
		pair->has[role] = locate(server, id, role, true, &pair->origins[role], err);
		if (!pair->has[role] && err->kind != ERR_NOT_FOUND)
			return false;
	}
	if (!file_pair_exists(pair))
		return fail(err, ERR_NOT_FOUND, "no file has build id %s",
			    build_id_format(id).text);

	/* What a scan has just found may have brought its twin along. */
	enum role other = pair->has[ROLE_DEBUGINFO] ? ROLE_EXECUTABLE : ROLE_DEBUGINFO;
	if (!pair->has[other])
		pair->has[other] = index_find(server->index, id, other, &pair->origins[other], err);
	return true;
}
