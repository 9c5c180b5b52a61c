#include "cli/debug/stub_process.h"

#include <pty.h>

#include "base/log.h"
#include "cli/debug/dump_stub.h"
#include "cli/debug/gdb_cpus.h"
#include "cli/debug/tool_files.h"

/* Memory is worth reading even if no CPU's state can be. */
static bool read_cpus(struct dump *dump, struct kernel_data *data, struct dumped_cpu_array *cpus,
		      struct error *err)
{
	AUTO_BUFFER struct buffer problems = { 0 };
	struct saved_registers saved;

	if (!saved_registers_init(&saved, data, err) ||
	    !dumped_cpus_read(dump, data, &saved, cpus, &problems, err))
		log_line(LOG_WARNING, "gdb gets no registers: %s", err->message);
	log_lines(LOG_WARNING, buffer_text(&problems));
	return cpus->count || array_add(cpus, err, (struct dumped_cpu){ 0 });
}

/* A pseudo-terminal, as gdb opens one by its path, and nobody else can connect to it. */
bool stub_process_start(struct dump *dump, struct kernel_data *data, struct path *device,
			struct error *err)
{
	AUTO_ARRAY struct dumped_cpu_array cpus = { 0 };
	AUTO_CLOSE int ours = -1, theirs = -1;
	struct termios raw = { 0 };

	if (!gdb_cpu_find(data->kernel->arch.text))
		return fail(
			err, ERR_UNSUPPORTED,
			"gdb can be given dumps of x86_64 and aarch64, not of %s: try drgn or crash",
			data->kernel->arch.text);
	if (!read_cpus(dump, data, &cpus, err))
		return false;
	cfmakeraw(&raw);
	if (openpty(&ours, &theirs, NULL, &raw, NULL) != 0)
		return fail_errno(err, "cannot open a pseudo-terminal");

	pid_t child = fork();
	if (child < 0)
		return fail_errno(err, "cannot start a process");
	if (child == 0) {
		/* Away from the terminal's Ctrl-C, and from a pipe that waits for gdb's end. */
		setsid();
		close(theirs);
		close_range(STDIN_FILENO, STDERR_FILENO, 0);
		_exit(!dump_stub_serve(ours, data->kernel, &cpus, err));
	}
	fd_close(&ours);
	return tool_path_of_fd(theirs, device, err);
}
