#include "cli/command.h"

const struct command address_commands[] = {
	{ 0 },
};
