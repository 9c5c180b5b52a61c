/* IP addresses and networks. IPv4 is held as IPv6 maps it, so that both spellings are one. */
#pragma once

#include <netinet/in.h>

#include "base/array.h"

struct network {
	struct in6_addr address;
	unsigned prefix_bits;
};
DEFINE_ARRAY(network);

struct address_text {
	char text[48];
};

struct in6_addr address_of_socket(const struct sockaddr *address);
struct address_text address_format(struct in6_addr address);

/* As proxies write one: it may have blanks around it, brackets, or a port. */
bool address_parse(const char *text, size_t length, struct in6_addr *address);

/* What counts as one client: an IPv4 address, or the /64 in which an IPv6 host picks its own. */
uint64_t address_client(struct in6_addr address);

/* ADDRESS or ADDRESS/BITS. */
MUST_CHECK bool network_parse(const char *text, struct network *network, struct error *err);

bool networks_contain(const struct network_array *networks, struct in6_addr address);
