#include "service/origin/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "base/clock.h"

static bool start(const struct command *command, int output, pid_t *child, struct error *err)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	sigset_t none, all;

	sigemptyset(&none);
	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
						      POSIX_SPAWN_SETPGROUP);
	posix_spawn_file_actions_init(&files);

	int code = posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0)
			   ?: posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
	for (const int *fd = command->files; !code && fd && *fd >= 0; fd++)
		code = posix_spawn_file_actions_adddup2(&files, *fd, *fd);
	code = code
		       ?: posix_spawnp(child, *command->arguments, &files, &attributes,
				       (char **)command->arguments, environ);
	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attributes);
	if (!code)
		return true;
	errno = code;
	error_set_errno(err, "cannot start %s", *command->arguments);
	err->kind = error_is_shortage(err) ? err->kind : ERR_IO;
	return false;
}

/* What ends a wait for the command. */
struct patience {
	double deadline;
	int stop_fd;
};

/* A command may close its output long before it ends. */
static bool await_exit(struct patience patience, pid_t child, int *status, struct error *err)
{
	while (waitpid(child, status, WNOHANG) == 0)
		if (!clock_poll(&(struct pollfd){ -1 }, 0.005, patience.stop_fd, patience.deadline,
				err))
			return false;
	return true;
}

static bool collect(int from, uint64_t limit, struct patience patience, struct region *output,
		    struct error *err)
{
	uint8_t chunk[64 << 10];

	for (;;) {
		struct pollfd readable = { from, POLLIN };

		if (!clock_poll(&readable, INFINITY, patience.stop_fd, patience.deadline, err))
			return false;
		if (!readable.revents)
			continue;

		ssize_t got = read(from, chunk, sizeof chunk);
		if (got <= 0)
			return !got || fail_errno(err, "cannot read its output");
		output->size += (uint64_t)got;
		if (output->size > limit)
			return fail(err, ERR_TOO_LARGE, "wrote too much");
		if (!fd_write(output->fd, BYTES(chunk, (size_t)got), err))
			return false;
	}
}

/* A shell reports a command's signal in this way too. */
static int exit_code(int status)
{
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool command_run(const struct command *command, const struct scratch *scratch,
		 struct region *output, int *status, struct error *err)
{
	AUTO_CLOSE int file = -1;
	int ends[2];
	pid_t child;

	if (!scratch_create(scratch, &file, err))
		return false;
	if (pipe2(ends, O_CLOEXEC) != 0)
		return fail_errno(err, "cannot make a pipe");

	AUTO_CLOSE int from = ends[0];
	bool started = start(command, ends[1], &child, err);
	close(ends[1]);
	if (!started)
		return false;

	struct region collected = { .fd = file };
	struct patience patience = { clock_now() + command->seconds, command->stop_fd };
	if (!collect(from, command->output_limit, patience, &collected, err) ||
	    !await_exit(patience, child, status, err)) {
		kill(-child, SIGKILL);
		waitpid(child, NULL, 0);
		return false;
	}
	if (exit_code(*status) == 128 + SIGKILL || exit_code(*status) == 128 + SIGTERM)
		return fail(err, ERR_SHORTAGE, "it was killed by signal %d",
			    exit_code(*status) - 128);
	*output = (struct region){ TAKE_FD(file), 0, collected.size };
	return true;
}

bool command_unpack(const char *command, const char *path, const struct workspace *workspace,
		    double seconds, int stop_fd, struct region *output, struct error *err)
{
	AUTO_BUFFER struct buffer script = { 0 };
	int status = 0;

	/* The name reaches the shell as $1, never as text to parse. */
	buffer_printf(&script, "%s \"$1\"", command);

	const char *arguments[] = { "/bin/sh", "-c", buffer_text(&script), "sh", path, NULL };
	struct command shell = { arguments, NULL, workspace->limits.package_size, seconds,
				 stop_fd };
	if (buffer_check(&script, err) &&
	    command_run(&shell, &workspace->scratch, output, &status, err)) {
		if (!status)
			return true;
		fd_close(&output->fd);
		error_set(err, ERR_BAD_INPUT, "failed with status %d", exit_code(status));
	} else if (err->kind == ERR_TOO_LARGE) {
		error_set(err, ERR_LIMIT, "wrote more than --max-package-size");
	}
	return fail_within(err, "the command '%s'", command);
}
