#include "worker/pool/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "worker/jobs/shortage.h"
#include "worker/jobs/worker.h"

/* Enough for a sanitizer to write its report. */
enum {
	EXIT_WAIT_MS = 5000
};

bool process_start(struct process *process, struct error *err)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return fail_errno(err, "cannot start a worker");

	AUTO_CLOSE int ours = ends[0];
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
	posix_spawn_file_actions_init(&files);

	/* Through /proc, so that it is the same program even after an upgrade. */
	int code = posix_spawn_file_actions_adddup2(&files, ends[1], WORKER_FD)
		?: posix_spawn_file_actions_addclosefrom_np(&files, WORKER_FD + 1)
		?: posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0)
		?: posix_spawn(&process->pid, "/proc/self/exe", &files, &attributes,
			       (char *[]){ program_invocation_short_name, WORKER_ARGUMENT, NULL },
			       environ);
	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attributes);
	close(ends[1]);
	if (code) {
		process->pid = 0;
		return fail(err, ERR_SHORTAGE, "cannot start a worker: %s", strerrordesc_np(code));
	}
	process->channel = (struct channel){ .fd = TAKE_FD(ours), .stop_fd = -1 };
	return true;
}

int process_end(struct process *process, bool gently)
{
	int status = 0;

	if (!process->pid)
		return 0;
	/* Its end of the socket closes only when it exits. */
	if (gently) {
		shutdown(process->channel.fd, SHUT_WR);
		poll(&(struct pollfd){ process->channel.fd, POLLRDHUP, 0 }, 1, EXIT_WAIT_MS);
	}
	kill(process->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0));
	fd_close(&process->channel.fd);
	process->pid = 0;
	return status;
}

/* Not SIGBUS, which means that a mapped file could not be read or written. */
static bool is_crash(int signal)
{
	return signal == SIGSEGV || signal == SIGABRT || signal == SIGILL || signal == SIGFPE ||
	       signal == SIGTRAP || signal == SIGSYS;
}

void process_explain_death(int status, struct error *err)
{
	if (WIFSIGNALED(status))
		error_set(
			err, is_crash(WTERMSIG(status)) ? ERR_CRASHED : ERR_SHORTAGE,
			"the worker died of signal %d (%s)%s", WTERMSIG(status),
			sigdescr_np(WTERMSIG(status)),
			WTERMSIG(status) == SIGKILL
				? "; if the machine is short of memory, lower -c or --max-job-memory"
				: "");
	else if (WEXITSTATUS(status) == WORKER_OUT_OF_MEMORY)
		error_set(err, ERR_NO_MEMORY, "out of memory");
	else if (WEXITSTATUS(status) == WORKER_OVER_MEMORY_LIMIT)
		error_set(err, ERR_LIMIT, "it asks for more memory at once than --max-job-memory");
	else
		error_set(err, ERR_SHORTAGE, "the worker exited with status %d",
			  WEXITSTATUS(status));
}
