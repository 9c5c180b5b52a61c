#include "indexer/package/dwo_ids.h"

#include <inttypes.h>
#include <stdio.h>

#include "inspector/split/contents.h"

bool dwo_ids_report(struct preparer *preparer, const struct member *member, bool store,
		    struct writer *records, struct error *err)
{
	struct store_key key = store_key_of(member, &(struct variant){ VIEW_ORIGINAL });
	AUTO_ARRAY struct dwo_id_array ids = { 0 };
	bool wanted = false;

	if (!split_contents_list(spool_bytes(&preparer->file), preparer->workspace, &ids, err))
		return fail_within(err, "its split DWARF cannot be read");
	if ((store && !preparer->port->wants(preparer->port, &key, &wanted, err)) ||
	    (wanted &&
	     !prepare_view(preparer, VIEW_ORIGINAL, NULL, &key, ENCODING_ZSTD, NULL, err)))
		return false;
	ARRAY_FOREACH(each, &ids) {
		char id[17];

		snprintf(id, sizeof id, "%" PRIx64, *each);
		if (!scan_record_write(
			    &(struct scan_record){ RECORD_DWO_ID, .detail = id, .member = *member },
			    records, err))
			return false;
	}
	return true;
}
