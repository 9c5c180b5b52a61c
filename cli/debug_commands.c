/* The commands that bring a kernel's files to other tools. */
#include "cli/client/client.h"
#include "cli/debug/debug.h"
#include "cli/debug/fetch.h"

const struct command debug_commands[] = {
	{
		"debug",
		"DUMP [FILE]... [-- ARGS]",
		0,
		INT_MAX,
		"start a debugger on a crash dump, with vmlinux and its modules in place",
		{
			{ "with", 0, "TOOL", "drgn, crash or gdb, which gets ARGS" },
			{ "remote", 0, "HOST:PORT",
			  "no DUMP, but a live guest's gdbstub; for gdb" },
			CLIENT_FLAGS,
		},
		debug_run,
		"# A prompt in drgn\n"
		"relinfo debug --with drgn vmcore\n"
		"# One command in gdb\n"
		"relinfo debug --with gdb vmcore -- -batch -ex bt\n",
	},
	{
		"fetch",
		"RELEASE -o DIR",
		1,
		1,
		"download a server's kernel as a tree like /usr/lib/debug",
		{
			{ "output", 'o', "DIR", "gets lib/modules/RELEASE, boot and .build-id" },
			{ "module", 'm', "NAMES", "only these modules, such as xfs,nf_*",
			  .repeatable = true },
			{ "no-modules", 0, NULL, "only vmlinux" },
			{ "arch", 0, "CPU", "choose among kernels of one release" },
			CLIENT_FLAGS,
		},
		fetch_run,
		"# The running kernel, with some of its modules\n"
		"relinfo fetch \"$(uname -r)\" -m 'nf_*' -o debug\n",
	},
	{ 0 },
};
