#include "server/http/listener.h"

#include <netdb.h>
#include <stdio.h>
#include <string.h>

DEFINE_AUTO_FREE(struct addrinfo, freeaddrinfo)

static bool describe(struct listener *listener, int fd, struct error *err)
{
	struct sockaddr_storage bound = { 0 };
	socklen_t size = sizeof bound;
	char host[48], port[8];

	if (getsockname(fd, (struct sockaddr *)&bound, &size) != 0 ||
	    getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
			NI_NUMERICHOST | NI_NUMERICSERV) != 0)
		return fail_errno(err, "cannot tell the listening address");
	snprintf(listener->url, sizeof listener->url,
		 bound.ss_family == AF_INET6 ? "http://[%s]:%s" : "http://%s:%s", host, port);
	return true;
}

static bool has_ipv6(void)
{
	AUTO_CLOSE int fd = socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);

	return fd >= 0;
}

bool listener_open(struct listener *listener, const char *address, uint16_t port, struct error *err)
{
	const struct addrinfo hints = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
	AUTO(freeaddrinfo) struct addrinfo *found = NULL;
	char service[8];

	if (!address)
		address = has_ipv6() ? "::" : "0.0.0.0";
	snprintf(service, sizeof service, "%u", port);

	int code = getaddrinfo(address, service, &hints, &found);
	if (code)
		return fail(err, ERR_BAD_REQUEST, "--listen-address %s: %s", address,
			    gai_strerror(code));

	AUTO_CLOSE int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd >= 0) {
		setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
		if (found->ai_family == AF_INET6)
			setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){ 0 }, sizeof(int));
	}
	if (fd < 0 || bind(fd, found->ai_addr, found->ai_addrlen) != 0 ||
	    listen(fd, SOMAXCONN) != 0)
		return fail_errno(err, "cannot listen on %s port %u", address, port);
	if (!describe(listener, fd, err))
		return false;
	listener->fd = TAKE_FD(fd);
	return true;
}
