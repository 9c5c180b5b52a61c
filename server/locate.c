#include "server/locate.h"

#include "server/scan/scanner.h"

bool locate(struct server *server, const struct build_id *id, enum role role, bool may_block,
	    struct origin *origin, struct error *err)
{
	for (;;) {
		/* Before the look-up, so that no change can slip between the two. */
		struct scan_status status = scanner_status(server->scanner);

		if (index_find(server->index, id, role, origin, err))
			return true;
		if (err->kind != ERR_NOT_FOUND || !status.first_scan_pending ||
		    !scanner_await_change(server->scanner, status.changes, may_block, err))
			return false;
	}
}
