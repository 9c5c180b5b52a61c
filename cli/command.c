#include "cli/command.h"

#include <stdio.h>

#include "base/text.h"

const char *invocation_flag(const struct invocation *call, const char *name, size_t nth)
{
	ARRAY_FOREACH(given, &call->given)
		if (text_equal(given->flag->name, name) && nth-- == 0)
			return given->value ?: "";
	return NULL;
}

bool invocation_join_operands(const struct invocation *call, int first, struct buffer *out,
			      struct error *err)
{
	for (int i = first; i < call->operand_count; i++)
		buffer_printf(out, "%s%s", i > first ? " " : "", call->operands[i]);
	return buffer_check(out, err);
}

static size_t flag_count(const struct command *command)
{
	size_t count = 0;

	while (count < COMMAND_FLAGS_MAX && command->flags[count].name)
		count++;
	return count;
}

static bool parse_flags(struct invocation *call, int argc, char **argv, struct error *err)
{
	size_t count = flag_count(call->command);
	int first_operand;

	for (int i = argc - 1; i > 0; i--)
		if (text_equal(argv[i], "--"))
			call->trailing_count = argc - 1 - i;
	memcpy(call->flags, call->command->flags, sizeof call->command->flags);
	call->flags[count] = (struct flag){ "help", 'h' };
	if (!flags_parse(call->flags, count + 1, argc, argv, &call->given, &first_operand, err))
		return false;
	call->operands = argv + first_operand;
	call->operand_count = argc - first_operand;
	/* That -- may have been a flag's value. */
	if (call->trailing_count > call->operand_count)
		call->trailing_count = 0;
	for (const struct flag *flag = call->flags; flag < call->flags + count; flag++)
		if (flag->argument && !flag->repeatable && invocation_flag(call, flag->name, 1))
			return fail(err, ERR_BAD_REQUEST, "--%s is given twice", flag->name);
	return true;
}

bool invocation_init(struct invocation *call, const struct command *command, int argc, char **argv,
		     struct error *err)
{
	const char *tmp = getenv("TMPDIR");

	*call = (struct invocation){ command, .workspace = { LIMITS_DEFAULT,
							     { tmp && *tmp ? tmp : "/var/tmp" } } };
	/* That limit shields a server from its clients. */
	call->workspace.limits.addresses = UINT64_MAX;
	if (!parse_flags(call, argc, argv, err))
		return false;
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
	flags_print_help(command->flags, flag_count(command), 28);
	puts("\nExamples:");
	for (const char *line = command->examples; *line; line = strchr(line, '\n') + 1)
		printf("  %.*s\n", (int)strcspn(line, "\n"), line);
}
