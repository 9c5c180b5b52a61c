#include "base/log.h"
#include "cli/input_file.h"
#include "cli/relocate.h"
#include "inspector/identity.h"
#include "relocator/view.h"

/* Says that the file itself serves in `role`, and returns that object; or says that none does. */
static cJSON *add_location(cJSON *summary, enum role role, bool serves, const char *path,
			   uint64_t size)
{
	if (!serves) {
		cJSON_AddNullToObject(summary, role_name(role));
		return NULL;
	}

	cJSON *location = cJSON_AddObjectToObject(summary, role_name(role));
	json_add_text(location, "path", path);
	json_add_text(location, "member", NULL);
	json_add_uint(location, "size", size);
	return location;
}

static void add_locations(cJSON *summary, const struct identity *identity, const char *path,
			  uint64_t size)
{
	cJSON *debuginfo = add_location(summary, ROLE_DEBUGINFO,
					identity->debug_grade != DEBUG_NONE, path, size);
	cJSON *executable = add_location(summary, ROLE_EXECUTABLE,
					 identity->code_grade != CODE_NONE, path, size);

	if (debuginfo)
		cJSON_AddBoolToObject(debuginfo, "dwarf", identity->debug_grade == DEBUG_FULL);
	if (executable)
		cJSON_AddBoolToObject(executable, "signed", identity->code_grade == CODE_SIGNED);
}

static bool summarize(struct input_file *input, const char *path, struct buffer *out,
		      struct error *err)
{
	AUTO_JSON cJSON *summary = cJSON_CreateObject();
	struct relocation_report report;
	struct identity identity;

	if (!input_file_load(input, path, err))
		return false;
	identity_read(&input->image, path, &identity);
	if (!view_write(&input->image, VIEW_PORTABLE, NULL, input->workspace, NULL, &report, err))
		return false;
	if (report.counts.unsupported)
		log_line(LOG_WARNING, "%s: %s", path, report.first_unsupported);
	identity_to_json(&identity, &report.counts, summary);
	add_locations(summary, &identity, path, input->image.size);
	return json_print(summary, out, err);
}

static bool info_run(const struct invocation *call, struct error *err)
{
	SCOPED(input_file_fini) struct input_file input = input_file_in(&call->workspace);
	bool all_done = true;

	for (int i = 0; i < call->operand_count; i++) {
		AUTO_BUFFER struct buffer line = { 0 };

		if (!summarize(&input, call->operands[i], &line, err)) {
			log_line(LOG_ERROR, "%s: %s", call->operands[i], err->message);
			all_done = false;
		} else if (!fd_write(STDOUT_FILENO, buffer_bytes(&line), err)) {
			return false;
		}
	}
	*err = (struct error){ ERR_BAD_INPUT };
	return all_done;
}

const struct command file_commands[] = {
	{
		"relocate",
		"FILE|FOLDER... -o OUT",
		1,
		INT_MAX,
		"write the debug files that the server would send",
		{
			{ "output", 'o', "OUT",
			  "a file; a folder, for many; or - for standard output" },
			{ "view", 0, "portable|linked", "which view to write (default: portable)" },
			{ "base", 0, "ADDRESS",
			  "linked view: lay the sections out from here (default: 0)" },
			{ "section", 0, "NAME:ADDRESS", "linked view: put a section here",
			  .repeatable = true },
			{ "jobs", 'j', "N", "files at a time (default: one for each processor)" },
		},
		relocate_run,
	},
	{
		"info",
		"FILE...",
		1,
		INT_MAX,
		"print each file's build id, CPU and relocation counts, as a line of JSON",
		{ { "json", 0, NULL, "accepted as in other commands; the output is always JSON" } },
		info_run,
	},
	{ 0 },
};
