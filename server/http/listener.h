/* The listening socket. */
#pragma once

#include <stdint.h>

#include "base/error.h"

struct listener {
	int fd;
	char url[80];
};

/* A NULL `address` means all of them, IPv4 and IPv6; port 0 means a free one. */
MUST_CHECK bool listener_open(struct listener *listener, const char *address, uint16_t port,
			      struct error *err);
