#include <signal.h>
#include <stdio.h>

#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/dump/dump_file.h"
#include "worker/jobs/worker.h"

static const struct command *const tables[] = {
	file_commands,  type_commands,    address_commands, frame_commands,   vmcore_commands,
	debug_commands, derived_commands, server_commands,  operator_commands
};

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(tables); i++)
		for (const struct command *command = tables[i]; command->name; command++)
			if (text_equal(command->name, name))
				return command;
	return NULL;
}

static void print_overview(FILE *out)
{
	fputs("usage: relinfo COMMAND [FLAG]... OPERAND...\n"
	      "Answers questions about kernels and their crashes, from local files or a relinfod.\n\n",
	      out);
	for (size_t i = 0; i < COUNT_OF(tables); i++)
		for (const struct command *command = tables[i]; command->name; command++)
			fprintf(out, "  %-10s %s\n", command->name, command->summary);
	fputs("\nA FILE is an ELF file, a folder or a package. On a server, it is a build id, a kernel\n"
	      "release or RELEASE/MODULE. The server is --server URL, or the first of DEBUGINFOD_URLS.\n"
	      "relinfo COMMAND --help shows flags and examples.\n",
	      out);
}

/* It would pass for an object file or a log, and be read whole. */
static bool refuse_dumps(const struct invocation *call, struct error *err)
{
	for (int i = 0; i < call->operand_count && !strstr(call->command->operands, "DUMP"); i++)
		if (dump_file_is_at(call->operands[i]))
			return fail(err, ERR_BAD_INPUT,
				    "%s is a kernel's crash dump, which relinfo vmcore reads",
				    call->operands[i]);
	return true;
}

static int run_command(const struct command *command, int argc, char **argv)
{
	SCOPED(invocation_fini) struct invocation call = { 0 };
	struct error err;

	if (!invocation_init(&call, command, argc, argv, &err)) {
		log_line(LOG_ERROR, "%s (see relinfo %s --help)", err.message, command->name);
		return EXIT_USAGE;
	}
	if (invocation_flag(&call, "help", 0)) {
		command_print_help(command);
		return EXIT_SUCCESS;
	}
	if (refuse_dumps(&call, &err) && command->run(&call, &err) &&
	    (fflush(stdout) == 0 || fail_errno(&err, "cannot write the output")))
		return EXIT_SUCCESS;
	if (*err.message)
		log_line(LOG_ERROR, "%s", err.message);
	return err.kind == ERR_BAD_REQUEST ? EXIT_USAGE : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	const char *first = argc > 1 ? argv[1] : "";
	const struct command *command = find_command(first);

	json_setup();
	signal(SIGXFSZ, SIG_IGN);
	if (argc == 2 && text_equal(first, WORKER_ARGUMENT))
		return worker_main();
	if (command)
		return run_command(command, argc - 1, argv + 1);
	if (text_lists_word("--version -V", first)) {
		puts("relinfo " PACKAGE_VERSION);
		return EXIT_SUCCESS;
	}
	if (text_lists_word("--help -h help", first)) {
		if (argc > 2 && (command = find_command(argv[2])))
			command_print_help(command);
		else
			print_overview(stdout);
		return EXIT_SUCCESS;
	}
	if (argc > 1)
		log_line(LOG_ERROR, "unknown command '%s'", first);
	print_overview(stderr);
	return EXIT_USAGE;
}
