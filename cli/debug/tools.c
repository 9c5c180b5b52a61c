#include "cli/debug/tools.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/debug/drgn_dump.h"
#include "cli/debug/drgn_hook.h"
#include "cli/debug/stub_process.h"
#include "cli/debug/tool_files.h"
#include "cli/input_file.h"

enum {
	/* A line of crash's has at most 100 words and 1500 bytes. */
	CRASH_SECTIONS_MAX = 27
};

#define TOOL_VERSION(major, minor, patch) ((major) * 1000000UL + (minor) * 1000UL + (patch))

/* 0 if `program --version` does not tell. */
static unsigned long version_of(const char *program)
{
	char text[256] = "", *at = text;
	unsigned long version = 0;
	int ends[2];

	if (pipe(ends) != 0)
		return 0;

	pid_t child = fork();
	if (child == 0) {
		dup2(ends[1], STDOUT_FILENO);
		close(ends[0]);
		execl(program, program, "--version", NULL);
		_exit(EXIT_FAILURE);
	}
	close(ends[1]);
	for (ssize_t size = 0, got = 1; got > 0; size += got)
		got = read(ends[0], text + size, sizeof text - 1 - (size_t)size);
	close(ends[0]);
	waitpid(child, NULL, 0);
	at += strcspn(at, DIGITS);
	for (int part = 0; part < 3; part++, at += *at == '.')
		version = 1000 * version + strtoul(at, &at, 10);
	return version;
}

static bool is_before(unsigned long installed, unsigned long version)
{
	return installed && installed < version;
}

/* Linux 6.4 replaced the core_layout of struct module, which old tools read. */
static bool has_new_modules(struct debug_target *target)
{
	struct kernel_field regions;
	struct error ignored;

	return kernel_data_fields(target->data, &(struct wanted_field){ "module.mem", &regions }, 1,
				  &ignored);
}

static void add_words(struct string_array *command, const char *first, const char *second)
{
	array_push(command, first);
	if (second)
		array_push(command, second);
}

static bool keep_script(const struct debug_target *target, struct bytes script, struct path *path,
			struct error *err)
{
	AUTO_CLOSE int fd = -1;

	return scratch_create(&target->workspace->scratch, &fd, err) && fd_write(fd, script, err) &&
	       tool_path_of_fd(fd, path, err);
}

static bool become(struct string_array *command, char *const *arguments, struct error *err)
{
	for (; arguments && *arguments; arguments++)
		array_push(command, *arguments);
	if (!array_add(command, err, NULL))
		return false;
	signal(SIGXFSZ, SIG_DFL);
	signal(SIGPIPE, SIG_DFL);
	execv(command->items[0], (char *const *)command->items);
	return fail_errno(err, "cannot run %s", command->items[0]);
}

static bool start_drgn(const char *program, struct debug_target *target, struct error *err)
{
	unsigned long version = version_of(program);
	bool needs_hook = target->modules.count && is_before(version, TOOL_VERSION(0, 0, 23)) &&
			  has_new_modules(target);
	AUTO_ARRAY struct string_array command = { 0 };
	struct path hook;

	if (!drgn_dump_mend(target, is_before(version, TOOL_VERSION(0, 0, 25)), err))
		return false;
	/* By itself it would take the p_vaddr of QEMU's segments, which is 0, for an address. */
	setenv("DRGN_USE_LIBKDUMPFILE_FOR_ELF", "1", false);
	add_words(&command, program, "--no-default-symbols");
	add_words(&command, "-c", target->dump_path.text);
	add_words(&command, "-s", target->vmlinux.text);
	if (needs_hook && !keep_script(target, BYTES_OF_TEXT(drgn_hook), &hook, err))
		return false;
	if (needs_hook)
		add_words(&command, hook.text, NULL);
	ARRAY_FOREACH(module, &target->modules)
		add_words(&command, "-s", module->file.text);
	return become(&command, target->arguments, err);
}

static bool start_gdb(const char *program, struct debug_target *target, struct error *err)
{
	const struct client *client;
	AUTO_ARRAY struct string_array command = { 0 };
	AUTO_BUFFER struct buffer script = { 0 };
	struct path stub, path, attach;
	uint64_t nowhere = NOWHERE;

	if (target->dump && !stub_process_start(target->dump, target->data, &stub, err))
		return false;
	/* A kernel has no shared libraries, nor signal frames. */
	buffer_printf(&script, "set osabi none\nexec-file %s\nsymbol-file -o 0x%" PRIx64 " %s\n",
		      target->vmlinux.text, target->data->kernel->offset, target->vmlinux.text);
	ARRAY_FOREACH(module, &target->modules) {
		buffer_append_text(&script, "pipe ");
		module_placement_append(target->workspace, module, SIZE_MAX, &nowhere, &script);
		buffer_append_text(&script, " | cat >/dev/null\n");
	}
	if (!buffer_check(&script, err) ||
	    !keep_script(target, buffer_bytes(&script), &path, err) ||
	    !path_format(&attach, err, "target remote %s",
			 target->dump ? stub.text : target->remote))
		return false;
	add_words(&command, program, "-q");
	/* For sources. */
	if (question_has_server(target->data->question) &&
	    question_server(target->data->question, &client, err)) {
		setenv("DEBUGINFOD_URLS", buffer_text(&client->url), true);
		add_words(&command, "-iex", "set debuginfod enabled on");
	}
	add_words(&command, "-x", path.text);
	add_words(&command, "-ex", attach.text);
	return become(&command, target->arguments, err);
}

static void append_mod_commands(const struct debug_target *target, struct buffer *script)
{
	ARRAY_FOREACH(module, &target->modules) {
		const char *name = module->loaded->name;

		if (tool_word_is_plain(name))
			buffer_printf(script, "mod -s %s %s\n", name, module->file.text);
		else
			log_line(LOG_WARNING, "crash cannot be told a module's name of '%s'", name);
	}
}

static void append_gdb_placements(const struct debug_target *target, struct buffer *script)
{
	ARRAY_FOREACH(module, &target->modules) {
		buffer_append_text(script, "gdb ");
		module_placement_append(target->workspace, module, CRASH_SECTIONS_MAX, NULL,
					script);
		buffer_append_text(script, " > /dev/null\n");
	}
}

static bool start_crash(const char *program, struct debug_target *target, struct error *err)
{
	const struct booted_kernel *kernel = target->data->kernel;
	bool is_too_old =
		has_new_modules(target) && is_before(version_of(program), TOOL_VERSION(8, 0, 4));
	AUTO_ARRAY struct string_array command = { 0 };
	AUTO_BUFFER struct buffer script = { 0 };
	char offset[32], cpus[32];
	uint64_t address, count;
	struct path path;

	add_words(&command, program, NULL);
	/* It finds no offset by itself in Linux 6.12. */
	snprintf(offset, sizeof offset, "0x%" PRIx64, kernel->offset);
	if (kernel->offset)
		add_words(&command, "--kaslr", offset);
	if (is_too_old) {
		log_line(
			LOG_WARNING,
			"this crash is too old for Linux %s, and may fail or die: get 8.0.4 or later, or use drgn or gdb. Only its gdb is given the modules",
			kernel->release);
		add_words(&command, "--no_modules", NULL);
	}
	/* Such a crash may also count one CPU, and die of a panic on another. */
	if (is_too_old && kernel_data_variable(target->data, "nr_cpu_ids", &address, err) &&
	    kernel_read_field(kernel, address, (struct kernel_field){ 0, sizeof(int) }, &count)) {
		snprintf(cpus, sizeof cpus, "%" PRIu64, count);
		add_words(&command, "--cpus", cpus);
	}
	(is_too_old ? append_gdb_placements : append_mod_commands)(target, &script);
	/* It takes one file of commands, so the user's follow ours. */
	for (char *const *word = target->arguments; *word; word++)
		if (!text_equal(*word, "-i") || !word[1])
			add_words(&command, *word, NULL);
		else if (!input_read_all(*++word, SIZE_MAX, &script, err))
			return false;
	if (!buffer_check(&script, err) || !keep_script(target, buffer_bytes(&script), &path, err))
		return false;
	add_words(&command, "-i", path.text);
	add_words(&command, target->vmlinux.text, target->dump_path.text);
	return become(&command, NULL, err);
}

static const struct tool tools[] = {
	{ "drgn", "drgn", "python3-drgn", start_drgn },
	{ "crash", "crash", "crash", start_crash },
	{ "gdb", "gdb-multiarch gdb", "gdb-multiarch", start_gdb },
};

static bool find_program(const char *names, struct path *program)
{
	char name[32], folder[PATH_MAX];
	struct error ignored;
	struct stat status;

	while (text_next_word(&names, " ", name, sizeof name))
		for (const char *rest = getenv("PATH") ?: "/usr/bin";
		     text_next_word(&rest, ":", folder, sizeof folder);)
			if (path_format(program, &ignored, "%s/%s", folder, name) &&
			    stat(program->text, &status) == 0 && S_ISREG(status.st_mode) &&
			    access(program->text, X_OK) == 0)
				return true;
	return false;
}

bool tool_find(const char *name, const struct tool **tool, struct path *program, struct error *err)
{
	for (*tool = tools; *tool < tools + COUNT_OF(tools); ++*tool)
		if (text_equal((*tool)->name, name))
			return find_program((*tool)->programs, program) ||
			       fail(err, ERR_NOT_FOUND, "%s is not in PATH; Debian has it in %s",
				    name, (*tool)->package);
	return fail(err, ERR_BAD_REQUEST, "name the tool: --with drgn, --with crash or --with gdb");
}
