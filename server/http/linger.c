#include "server/http/linger.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>

#include "base/clock.h"

enum {
	/* These no longer count among the connections. */
	SOCKETS_MAX = 256,
	SILENCE_SECONDS = 10,
};

struct lingering_socket {
	int fd, stop_fd;
};

static void drop_input(void *context)
{
	AUTO_FREE struct lingering_socket *socket = context;
	double deadline = clock_now() + LINGER_SECONDS;
	struct pollfd watched = { socket->fd, POLLIN };
	char dropped[64 << 10];
	struct error ignored;

	while (clock_poll(&watched, SILENCE_SECONDS, socket->stop_fd, deadline, &ignored) &&
	       watched.revents) {
		ssize_t got = recv(socket->fd, dropped, sizeof dropped, MSG_DONTWAIT);

		if (!got || (got < 0 && errno != EAGAIN))
			break;
	}
	close(socket->fd);
}

void linger_on(struct lingerer *linger, int socket)
{
	AUTO_FREE struct lingering_socket *copy = malloc(sizeof *copy);
	struct error ignored;

	if (!copy || tasks_running(&linger->readers) >= SOCKETS_MAX)
		return;
	*copy = (struct lingering_socket){ fcntl(socket, F_DUPFD_CLOEXEC, 0), linger->stop_fd };
	if (copy->fd >= 0 && tasks_start(&linger->readers, drop_input, copy, &ignored))
		copy = NULL;
	else
		fd_close(&copy->fd);
}

void linger_fini(struct lingerer *linger)
{
	tasks_wait(&linger->readers);
}
