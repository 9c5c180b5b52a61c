/* The subcommands of relinfo, and what they share. */
#pragma once

#include "base/buffer.h"
#include "base/flags.h"
#include "base/workspace.h"

enum {
	COMMAND_FLAGS_MAX = 24
};

struct invocation;

struct command {
	const char *name;     /* NULL ends a table */
	const char *operands; /* for the help, such as "FILE [NAME]" */
	int operands_min, operands_max;
	const char *summary;
	struct flag flags[COMMAND_FLAGS_MAX]; /* only a repeatable one takes a second value */
	/* Failure is reported by the caller, unless the message is empty. */
	bool (*run)(const struct invocation *call, struct error *err);
	const char *examples; /* lines of shell, each ended; the tests run them */
};

/* Strings point into argv. */
struct invocation {
	const struct command *command;
	struct flag flags[COMMAND_FLAGS_MAX + 1]; /* the command's, and --help */
	struct workspace workspace;
	char **operands;
	int operand_count;
	int trailing_count;            /* how many of the operands came after -- */
	struct given_flag_array given; /* the flags, in order */
};

/* The value of the `nth` use of a flag, from 0; empty for a switch; NULL if there is none. */
const char *invocation_flag(const struct invocation *call, const char *name, size_t nth);

/* Those from `first` on, with spaces between, so that `struct page` needs no quotes. */
MUST_CHECK bool invocation_join_operands(const struct invocation *call, int first,
					 struct buffer *out, struct error *err);

/* `argv` starts at the subcommand's name. Call invocation_fini() whether or not this succeeds. */
MUST_CHECK bool invocation_init(struct invocation *call, const struct command *command, int argc,
				char **argv, struct error *err);
void invocation_fini(struct invocation *call);

void command_print_help(const struct command *command);

/* Each table is in the file of its name. */
extern const struct command file_commands[], type_commands[], address_commands[], frame_commands[],
	vmcore_commands[], debug_commands[], derived_commands[], server_commands[],
	operator_commands[];
