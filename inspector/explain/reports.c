#include "inspector/explain/reports.h"

#include "base/text.h"
#include "inspector/explain/disassembly.h"
#include "inspector/explain/explanation.h"
#include "inspector/file_index.h"

enum {
	/* Each may take a pass over a unit. Fatal reports and others are counted apart. */
	EXPLAINED_MAX = 64
};

static bool build_id_of(const cJSON *result, struct build_id *id)
{
	struct error ignored;

	return json_get_text(result, "build_id") &&
	       build_id_parse(json_get_text(result, "build_id"), id, &ignored);
}

static void add_code(struct catalog *catalog, const struct kernel_log *log,
		     const struct log_report *report, const cJSON *pc, cJSON *object)
{
	const struct logged_code *code = &report->code;
	const struct mention *mention = pc ? &log->entries.items[report->pc_entry].mention : NULL;
	struct code_place place = { report->is_64_bit };
	const struct arch *arch = report->arch;
	struct debug_file *file;
	struct error ignored; /* the pc's result tells of it */
	struct build_id id;

	if (code->size && !arch && build_id_of(pc, &id) &&
	    catalog_open_indexed(catalog, &id, INDEX_ADDRESSES, &file, &ignored)) {
		arch = arch_find(file->image.machine);
		place.is_64_bit = file->image.is64;
	}
	if (mention && mention->function.length && mention->offset >= code->pc - code->trapping) {
		place.in_function = true;
		place.offset = mention->offset - (code->pc - code->trapping);
	}
	disassembly_describe(report_cpu_find(arch, code->unit), code, &place, object);
}

static bool explain_in(struct catalog *catalog, const char *build_id, uint64_t address,
		       const struct log_report *report, cJSON *explanation, struct error *err)
{
	struct debug_file *file;
	struct build_id id;

	if (!build_id_parse(build_id, &id, err) ||
	    !catalog->open(catalog, &id, ROLE_DEBUGINFO, &file, err))
		return false;
	address += file->image.type == ET_REL ? DEBUG_FILE_BASE : 0;
	address = instruction_address(&file->image, address, ADDRESS_PC);
	return explanation_describe(file, catalog,
				    address - (report->code.pc - report->code.trapping), report,
				    explanation, err);
}

/* Any warning on the pc's result may mean another build, whose variables are elsewhere. */
static bool explain(struct catalog *catalog, const struct log_report *report, const cJSON *pc,
		    cJSON *explanation, struct error *err)
{
	const cJSON *other;
	uint64_t address;

	if (json_get(pc, "error") || !json_get_text(pc, "build_id") ||
	    !text_parse_address(json_get_text(pc, "file_address") ?: "", &address))
		return fail(err, ERR_NOT_FOUND, "the pc is not resolved");
	if (json_get(pc, "warning"))
		return fail(err, ERR_CONFLICT, "the pc's result has a warning");
	if (!explain_in(catalog, json_get_text(pc, "build_id"), address, report, explanation, err))
		return false;

	AUTO_FREE char *text = cJSON_PrintUnformatted(explanation);
	cJSON_ArrayForEach(other, json_get(pc, "other_builds")) {
		AUTO_JSON cJSON *theirs = cJSON_CreateObject();

		if (!explain_in(catalog, other->valuestring, address, report, theirs, err))
			return false;

		AUTO_FREE char *their_text = cJSON_PrintUnformatted(theirs);
		if (!text || !their_text)
			return fail_no_memory(err);
		if (!text_equal(text, their_text))
			return fail(err, ERR_CONFLICT,
				    "the builds that fit the log have different variables here");
	}
	return true;
}

static bool add_explanation(struct catalog *catalog, const struct log_report *report,
			    const cJSON *pc, size_t *tried, cJSON *object, struct error *err)
{
	cJSON *explanation = cJSON_AddObjectToObject(object, "explanation");
	struct error cause;

	if (!pc || !report->registers.count)
		error_set(&cause, ERR_NOT_FOUND, "the report has no registers");
	else if (++*tried > EXPLAINED_MAX)
		error_set(&cause, ERR_LIMIT, "only the first %d reports are explained",
			  EXPLAINED_MAX);
	else if (explain(catalog, report, pc, explanation, &cause))
		return true;
	if (cause.kind == ERR_NO_MEMORY)
		return fail_no_memory(err);

	/* Nothing is kept of one that went wrong midway. */
	cJSON_DeleteItemFromObjectCaseSensitive(object, "explanation");
	explanation = cJSON_AddObjectToObject(object, "explanation");
	cJSON_AddArrayToObject(explanation, "variables");
	cJSON_AddNullToObject(explanation, "access");
	json_add_text(explanation, "note", cause.message);
	return true;
}

bool reports_explain(struct query *query, const struct kernel_log *log, const cJSON *results,
		     struct error *err)
{
	AUTO_ARRAY ARRAY(const cJSON *) by_entry = { 0 };
	const struct log_report *report = log->reports.items;
	size_t tried[2] = { 0 };
	bool explains = false;
	cJSON *item;

	cJSON_ArrayForEach(item, results)
		array_push(&by_entry, item);
	if (!array_check(&by_entry, err) || !query_flag(query, "explain", &explains, err))
		return false;
	cJSON_ArrayForEach(item, json_get(query->answer, "reports")) {
		const cJSON *pc =
			report->pc_entry < by_entry.count ? by_entry.items[report->pc_entry] : NULL;

		add_code(query->catalog, log, report, pc, item);
		if (explains &&
		    !add_explanation(query->catalog, report, pc, &tried[report->fatal], item, err))
			return false;
		report++;
	}
	return true;
}
