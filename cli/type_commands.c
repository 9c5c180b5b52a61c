#include "cli/command.h"

const struct command type_commands[] = {
	{ 0 },
};
