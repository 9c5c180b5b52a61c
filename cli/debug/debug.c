#include "cli/debug/debug.h"

#include "base/log.h"
#include "base/text.h"
#include "cli/debug/kept_file.h"
#include "cli/debug/live_guest.h"
#include "cli/debug/tool_files.h"
#include "cli/debug/tools.h"
#include "cli/dump/findings.h"
#include "cli/input_file.h"
#include "cli/local/operands.h"
#include "cli/progress.h"

/* It must not be moved. */
struct session {
	struct invocation call; /* with the FILE operands alone, and without --with */
	struct question question;
	struct live_guest guest;
	struct kernel_data data;
	struct loaded_modules loaded;
	struct debug_target target;
};

static void session_fini(struct session *session)
{
	array_fini(&session->target.modules);
	loaded_modules_fini(&session->loaded);
	kernel_data_fini(&session->data);
	live_guest_fini(&session->guest);
	dump_free(session->target.dump);
	question_fini(&session->question);
	array_fini(&session->call.given);
	log_progress("");
}

/* To a question, --with names a file. */
static bool read_command_line(struct session *session, const struct invocation *call,
			      struct error *err)
{
	struct invocation *own = &session->call;

	*own = *call;
	own->given = (struct given_flag_array){ 0 };
	own->operand_count -= call->trailing_count;
	ARRAY_FOREACH(given, &call->given)
		if (!text_equal(given->flag->name, "with"))
			array_push(&own->given, *given);
	session->target.arguments = own->operands + own->operand_count;
	session->target.remote = invocation_flag(call, "remote", 0);
	if (session->target.remote && !text_equal(invocation_flag(call, "with", 0) ?: "gdb", "gdb"))
		return fail(err, ERR_BAD_REQUEST, "--remote goes only with gdb");
	if (!session->target.remote && !own->operand_count)
		return fail(err, ERR_BAD_REQUEST, "expected a dump, or --remote HOST:PORT");
	return array_check(&own->given, err);
}

static bool open_dump(struct session *session, struct error *err)
{
	struct debug_target *target = &session->target;
	const char *path = *session->call.operands++;

	session->call.operand_count--;
	return dump_open(path, &session->call.workspace, &target->dump, err) &&
	       (dump_is_flattened(target->dump)
			? tool_path_of_fd(dump_fd(target->dump), &target->dump_path, err)
			: tool_path_of_file(path, &target->dump_path, err));
}

/* Without a server, the cache must also tell how to read the list of modules. */
static bool add_cached_vmlinux(struct session *session, struct error *err)
{
	const struct build_id *id = &session->data.kernel->build_id;
	const struct client *client;
	struct identity file;
	struct path path;

	return !id->size || !tool_files_cache_path(id, &path, err) ||
	       !kept_file_identify(path.text, &file) ||
	       question_server(&session->question, &client, err) ||
	       local_files_add(&session->question.local, path.text, NULL, err);
}

static bool find_vmlinux(struct session *session, struct error *err)
{
	SCOPED(input_file_fini) struct input_file vmlinux = input_file_in(&session->call.workspace);
	struct debug_target *target = &session->target;
	struct question *question = &session->question;

	session->data = (struct kernel_data){ question, target->dump ? dump_kernel(target->dump)
								     : &session->guest.kernel };
	for (int i = 0; i < session->call.operand_count; i++)
		if (!question_add_file(question, session->call.operands[i], NULL, NULL, err))
			return false;
	if (!add_cached_vmlinux(session, err) ||
	    !findings_find_vmlinux(target->dump, &session->data, err))
		return false;
	if (!tool_files_get(question, &question->local, &session->data.kernel->build_id, "vmlinux",
			    &target->vmlinux, err))
		return fail_within(err, "vmlinux");
	return target->dump || (input_file_load(&vmlinux, target->vmlinux.text, err) &&
				live_guest_find_offset(&session->guest, &vmlinux.image, err));
}

static bool list_modules(struct session *session, struct error *err)
{
	struct buffer *problems = &session->loaded.problems;

	if (!loaded_modules_read(&session->data, &session->loaded, err)) {
		if (error_is_transient(err))
			return false;
		log_line(LOG_WARNING, "the modules cannot be listed: %s", err->message);
	}
	if (session->guest.fault.kind != ERR_NONE)
		return fail(err, ERR_IO, "--remote %s: %s", session->target.remote,
			    session->guest.fault.message);
	if (session->target.dump)
		dump_describe_gaps(session->target.dump, problems);
	log_lines(LOG_WARNING, buffer_text(problems));
	return true;
}

/* A name alone could lead to another build, whose lines would be wrong without a sign. */
static bool place_module(struct session *session, struct local_files *local,
			 const struct loaded_module *loaded, struct error *err)
{
	struct placed_module placed = { loaded };

	if (!loaded->build_id.size || !loaded->sections.count)
		return fail(err, ERR_NOT_FOUND, "its build id or its sections cannot be read");
	return (tool_files_get(&session->question, local, &loaded->build_id, loaded->name,
			       &placed.file, err) ||
		fail_within(err, "build id %s", build_id_format(&loaded->build_id).text)) &&
	       array_add(&session->target.modules, err, placed);
}

/* The operands are read anew, as only now can one pass over a package keep all that is needed. */
static bool place_modules(struct session *session, struct error *err)
{
	SCOPED(local_files_fini)
	struct local_files local = local_files_in(&session->call.workspace);
	const struct loaded_modules *loaded = &session->loaded;
	AUTO_BUFFER struct buffer names = { 0 };

	ARRAY_FOREACH(module, &loaded->list)
		buffer_printf(&names, "[%s ]\n", module->name);
	local.hint = &names;
	local.hint_is_complete = true;
	for (int i = 0; names.size && i < session->call.operand_count; i++)
		if (local_files_can_add(session->call.operands[i]) &&
		    !local_files_add(&local, session->call.operands[i], NULL, err))
			return false;
	ARRAY_FOREACH(module, &loaded->list) {
		progress_show("fetching", "the modules",
			      (double)(module - loaded->list.items) / (double)loaded->list.count);
		if (!place_module(session, &local, module, err))
			log_line(LOG_WARNING, "no debuginfo for the module %s: %s", module->name,
				 err->message);
	}
	log_progress("");
	return true;
}

bool debug_run(const struct invocation *call, struct error *err)
{
	SCOPED(session_fini)
	struct session session = { .target = { &call->workspace, &session.data } };
	const struct tool *tool;
	struct path program;

	return read_command_line(&session, call, err) &&
	       tool_find(invocation_flag(call, "with", 0) ?: "", &tool, &program, err) &&
	       (session.target.remote || open_dump(&session, err)) &&
	       question_init(&session.question, &session.call, err) &&
	       (!session.target.remote ||
		live_guest_init(&session.guest, session.target.remote, err)) &&
	       find_vmlinux(&session, err) && list_modules(&session, err) &&
	       place_modules(&session, err) && tool->start(program.text, &session.target, err);
}
