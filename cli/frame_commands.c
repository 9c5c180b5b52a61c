#include "cli/command.h"

const struct command frame_commands[] = {
	{ 0 },
};
