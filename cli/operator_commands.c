/* The commands for serving from more than one machine. */
#include <limits.h>

#include "cli/export.h"
#include "indexer/index/snapshot.h"

static bool snapshot_run(const struct invocation *call, struct error *err)
{
	const char *output = invocation_flag(call, "output", 0);
	AUTO(index_free) struct index *index = NULL;

	if (!output || !*output)
		return fail(err, ERR_BAD_REQUEST, "name the snapshot with -o");
	return index_new(call->operands[0], true, &index, err) &&
	       index_snapshot(index, output, err);
}

const struct command operator_commands[] = {
	{
		"export",
		"PATH... -o DIR",
		1,
		INT_MAX,
		"write a static debuginfod tree from packages and ELF files",
		{
			{ "output", 'o', "DIR",
			  "gets buildid/ID/debuginfo and buildid/ID/executable" },
			{ "view", 0, "VIEW", "portable (the default), linked or original" },
		},
		export_run,
		"# A tree that clients can read as file://$PWD/tree\n"
		"relinfo export packages/ -o tree\n",
	},
	{
		"snapshot",
		"INDEX -o FILE",
		1,
		1,
		"copy a running server's index, for --passive servers elsewhere",
		{ { "output", 'o', "FILE", "replaced atomically" } },
		snapshot_run,
		"# The index of the systemd service\n"
		"relinfo snapshot /var/lib/relinfod/index.sqlite -o snapshot.sqlite\n",
	},
	{ 0 },
};
