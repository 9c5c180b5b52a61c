#include "cli/command.h"

#include <getopt.h>
#include <stdio.h>

#include "base/text.h"

enum {
	FIRST_LONG_CODE = 256
};

struct given_flag {
	const char *name, *value;
};

const char *invocation_flag(const struct invocation *call, const char *name, size_t nth)
{
	const struct given_flag *given = call->given.items;

	for (size_t i = 0; i < call->given.count; i++)
		if (text_equal(given[i].name, name) && nth-- == 0)
			return given[i].value;
	return NULL;
}

static size_t flag_count(const struct command *command)
{
	size_t count = 0;

	while (count < COMMAND_FLAGS_MAX && command->flags[count].name)
		count++;
	return count;
}

static int code_of(const struct command *command, size_t index)
{
	return command->flags[index].letter ?: FIRST_LONG_CODE + (int)index;
}

static const struct command_flag *flag_with_code(const struct command *command, int code)
{
	static const struct command_flag help = { "help", 'h' };

	for (size_t i = 0; i < flag_count(command); i++)
		if (code_of(command, i) == code)
			return &command->flags[i];
	return code == help.letter ? &help : NULL;
}

/* Takes what getopt_long() has just returned. `word` is the last argument that it finished. */
static bool take_flag(struct invocation *call, int code, const char *word, struct error *err)
{
	const struct command_flag *flag = flag_with_code(call->command, code);

	if (code == ':')
		return fail(err, ERR_BAD_REQUEST, "%s needs a value", word);
	if (!flag && optopt && !flag_with_code(call->command, optopt))
		return fail(err, ERR_BAD_REQUEST, "unknown flag -%c", optopt);
	if (!flag)
		return fail(err, ERR_BAD_REQUEST, "unknown flag %s", word);
	if (flag->argument && !flag->repeatable && invocation_flag(call, flag->name, 0))
		return fail(err, ERR_BAD_REQUEST, "--%s is given twice", flag->name);
	array_push(&call->given, (struct given_flag){ flag->name, optarg ? optarg : "" });
	return array_check(&call->given, err);
}

static bool parse_flags(struct invocation *call, int argc, char **argv, struct error *err)
{
	struct option options[COMMAND_FLAGS_MAX + 2] = { { "help", no_argument, NULL, 'h' } };
	AUTO_BUFFER struct buffer letters = { 0 };

	buffer_append_text(&letters, ":h");
	for (size_t i = 0; i < flag_count(call->command); i++) {
		const struct command_flag *flag = &call->command->flags[i];

		options[i + 1] = (struct option){ flag->name,
						  flag->argument ? required_argument : no_argument,
						  NULL, code_of(call->command, i) };
		if (flag->letter)
			buffer_printf(&letters, "%c%s", flag->letter, flag->argument ? ":" : "");
	}
	for (int code;
	     (code = getopt_long(argc, argv, buffer_text(&letters), options, NULL)) != -1;)
		if (!take_flag(call, code, argv[optind - 1], err))
			return false;
	return true;
}

bool invocation_init(struct invocation *call, const struct command *command, int argc, char **argv,
		     struct error *err)
{
	const char *tmp = getenv("TMPDIR");

	*call = (struct invocation){ command,
				     { LIMITS_DEFAULT, { tmp && *tmp ? tmp : "/var/tmp" } } };
	/* That limit shields a server from its clients. */
	call->workspace.limits.addresses = UINT64_MAX;
	if (!parse_flags(call, argc, argv, err))
		return false;
	call->operands = argv + optind;
	call->operand_count = argc - optind;
	return invocation_flag(call, "help", 0) ||
	       (call->operand_count >= command->operands_min &&
		call->operand_count <= command->operands_max) ||
	       fail(err, ERR_BAD_REQUEST, "expected %s", command->operands);
}

void invocation_fini(struct invocation *call)
{
	array_fini(&call->given);
}

void command_print_help(const struct command *command)
{
	printf("usage: relinfo %s [FLAG]... %s\n%s\n\n", command->name, command->operands,
	       command->summary);
	for (size_t i = 0; i < flag_count(command); i++) {
		const struct command_flag *flag = &command->flags[i];
		char usage[64];

		snprintf(usage, sizeof usage, "--%s %s", flag->name,
			 flag->argument ? flag->argument : "");
		if (flag->letter)
			printf("  -%c, ", flag->letter);
		else
			printf("      ");
		printf("%-24s %s%s\n", usage, flag->help, flag->repeatable ? " (repeatable)" : "");
	}
}
