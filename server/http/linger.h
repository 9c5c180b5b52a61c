/*
 * Closes connections whose clients are still sending a body that has been refused. To close a
 * socket with unread bytes resets it, and a client that reads only after it has sent everything
 * would see a broken pipe in place of the reply (RFC 9112, 9.6). Any thread may call these.
 */
#pragma once

#include "base/tasks.h"

/* For how long a refused body is read and dropped. */
enum {
	LINGER_SECONDS = 300
};

struct lingerer {
	struct tasks readers;
	int stop_fd; /* borrowed; once it is readable, all sockets are closed */
};

/* Keeps a copy of `socket` open, and drops what arrives until the client closes it or is silent. */
void linger_on(struct lingerer *linger, int socket);

/* Waits for the sockets to close. */
void linger_fini(struct lingerer *linger);
