#include "base/log.h"
#include "cli/client/served_files.h"
#include "cli/input_file.h"
#include "cli/question.h"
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

static bool print_summary(struct question *question, struct input_file *input, const char *operand,
			  struct error *err)
{
	SCOPED(answer_fini) struct answer summary = { 0 };
	const struct client *client;
	struct build_id id;

	if (!question_takes_as_name(question, operand))
		return (summarize(input, operand, &summary.text, err) ||
			fail_within(err, "%s", operand)) &&
		       answer_print(&summary, question->call, NULL, err);
	return question_add_file(question, operand, NULL, &id, err) &&
	       question_server(question, &client, err) &&
	       served_files_summary(client, &id, &summary, err) &&
	       answer_print(&summary, question->call, NULL, err);
}

static bool info_run(const struct invocation *call, struct error *err)
{
	SCOPED(input_file_fini) struct input_file input = input_file_in(&call->workspace);
	SCOPED(question_fini) struct question question = { 0 };
	bool all_done = true;

	if (!question_init(&question, call, err))
		return false;
	for (int i = 0; i < call->operand_count; i++)
		if (!print_summary(&question, &input, call->operands[i], err)) {
			log_line(LOG_ERROR, "%s", err->message);
			all_done = false;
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
		"# One module, for any debugger\n"
		"relinfo relocate sensor.ko -o sensor.debug\n"
		"# The same, linked where it is loaded\n"
		"relinfo relocate --view linked --section .text:0xc0a00000 sensor.ko -o at.elf\n",
	},
	{
		"info",
		"FILE...",
		1,
		INT_MAX,
		"print each file's build id, CPU and relocation counts, as a line of JSON",
		{
			{ "json", 0, NULL,
			  "accepted as in other commands; the output is always JSON" },
			{ "arch", 0, "CPU", "choose among kernels of one release" },
			CLIENT_FLAGS,
		},
		info_run,
		"# A local file\n"
		"relinfo info sensor.ko\n"
		"# The running kernel's vmlinux, on the server\n"
		"relinfo info \"$(uname -r)\"\n",
	},
	{ 0 },
};
