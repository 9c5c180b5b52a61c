/* The part of a scan that finds which split units a .dwo or .dwp file holds. */
#pragma once

#include "indexer/package/prepare.h"
#include "indexer/scan_records.h"

/*
 * Writes a RECORD_DWO_ID for each compilation unit of `member`, which is in the preparer's spool.
 * With `store` it first offers the file to the store: a question needs all of a program's at once,
 * and each could otherwise cost a pass over its package.
 */
MUST_CHECK bool dwo_ids_report(struct preparer *preparer, const struct member *member, bool store,
			       struct writer *records, struct error *err);
