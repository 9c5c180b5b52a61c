#include "cli/command.h"

const struct command file_commands[] = {
	{ 0 },
};
