/* Each test confines a child process as a worker confines itself, and has it try one thing. */
#include "tests/unit/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/cleanup.h"
#include "worker/jobs/sandbox.h"

/* Returns the errno of `attempt`, or 0 if it worked. */
static int outcome_of(int (*attempt)(void), bool may_use_network)
{
	pid_t child = fork();
	int status = 0;

	if (!child) {
		sandbox_enter(&(struct worker_setup){ .memory = GIB,
						      .may_use_network = may_use_network });
		_exit(attempt() < 0 ? errno : 0);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFEXITED(status));
	return WEXITSTATUS(status);
}

static int open_socket(void)
{
	return socket(AF_INET, SOCK_STREAM, 0);
}

static int start_program(void)
{
	return execl("/bin/true", "true", NULL);
}

static int open_file(void)
{
	return open("/dev/null", O_RDONLY);
}

static int remove_file(void)
{
	return unlink("/no such file");
}

static int signal_parent(void)
{
	return kill(getppid(), 0);
}

static void *do_nothing(void *argument)
{
	return argument;
}

static int start_thread(void)
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, do_nothing, NULL);
	return errno || pthread_join(thread, NULL) ? -1 : 0;
}

static void only_the_upstream_lane_has_sockets(void **state)
{
	assert_int_equal(outcome_of(open_socket, false), EPERM);
	assert_int_equal(outcome_of(open_socket, true), 0);
}

static void a_parsing_worker_has_no_file_system(void **state)
{
	assert_int_equal(outcome_of(open_file, false), SANITIZED ? 0 : EPERM);
	assert_int_equal(outcome_of(remove_file, false), SANITIZED ? ENOENT : EPERM);
}

static void no_worker_starts_a_program(void **state)
{
	assert_int_equal(outcome_of(start_program, false), EPERM);
	assert_int_equal(outcome_of(start_program, true), EPERM);
}

static void a_worker_cannot_signal_the_server(void **state)
{
	assert_int_equal(outcome_of(signal_parent, false), EPERM);
	assert_int_equal(outcome_of(signal_parent, true), EPERM);
}

static void a_worker_can_use_threads(void **state)
{
	assert_int_equal(outcome_of(start_thread, false), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_upstream_lane_has_sockets),
		cmocka_unit_test(a_parsing_worker_has_no_file_system),
		cmocka_unit_test(no_worker_starts_a_program),
		cmocka_unit_test(a_worker_cannot_signal_the_server),
		cmocka_unit_test(a_worker_can_use_threads),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
