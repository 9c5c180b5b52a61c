#include "inspector/oops/oops.h"

#include <inttypes.h>

#include "inspector/explain/reports.h"
#include "inspector/oops/entry_result.h"
#include "inspector/oops/log_lines.h"
#include "inspector/oops/report_json.h"

static bool is_pc(const struct kernel_log *log, size_t entry)
{
	size_t report = log->entries.items[entry].report;

	return report < log->reports.count && log->reports.items[report].pc_entry == entry;
}

bool query_oops(struct query *query, struct error *err)
{
	SCOPED(kernel_log_fini) struct kernel_log log = { 0 };
	SCOPED(kernel_files_fini) struct kernel_files files = { 0 };
	AUTO_JSON cJSON *results = cJSON_CreateArray();
	AUTO_JSON cJSON *pcs = cJSON_CreateArray(); /* as `results` may be drained */
	uint64_t limit = query->workspace->limits.addresses;

	if (!kernel_log_init(&log, query->body, limit, err) ||
	    !kernel_files_init(&files, query, &log, err))
		return false;

	const struct log_entry *entries = log.entries.items;
	size_t count = log.entries.count;
	for (size_t i = 0, described = count; i < count; i++) {
		json_stream_drain(query->stream, "results", results);

		cJSON *result = json_append_object(results);
		if (!entry_result_fill(&files, &entries[i], result, err))
			return false;
		json_add_uint(result, "report", entries[i].report);
		if (!pcs ||
		    !cJSON_AddItemToArray(pcs, is_pc(&log, i) ? cJSON_Duplicate(result, true)
							      : cJSON_CreateNull()))
			return fail_no_memory(err);
		/* Each is as large as a result, and one short line can have many. */
		described += (size_t)cJSON_GetArraySize(json_get(result, "candidates"));
		if (described > limit)
			return fail(
				err, ERR_TOO_LARGE,
				"the log's addresses and their candidates are more than the limit of %" PRIu64
				" in one batch (--max-addresses)",
				limit);
	}
	json_add_text(query->answer, "release",
		      kernel_files_release(&files, count ? &entries->kernel : &log.kernel));
	if (!log.reports.count)
		json_add_text(query->answer, "warning", log_lacks_trace(query->body));
	if (!cJSON_AddItemToObject(query->answer, "results", results))
		return fail_no_memory(err);
	results = NULL;
	return reports_describe(&log, cJSON_AddArrayToObject(query->answer, "reports"), err) &&
	       reports_explain(query, &log, pcs, err);
}
