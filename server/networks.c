#include "server/networks.h"

#include <arpa/inet.h>

#include "base/text.h"

enum {
	ADDRESS_BITS = 128,
	IPV4_BITS = 32,
	IPV4_OFFSET = 12,
};

static struct in6_addr map_ipv4(struct in_addr four)
{
	struct in6_addr six = { .s6_addr = { [10] = 0xff, 0xff } };

	memcpy(&six.s6_addr[IPV4_OFFSET], &four, sizeof four);
	return six;
}

struct in6_addr address_of_socket(const struct sockaddr *address)
{
	if (address->sa_family == AF_INET)
		return map_ipv4(((const struct sockaddr_in *)(const void *)address)->sin_addr);
	return ((const struct sockaddr_in6 *)(const void *)address)->sin6_addr;
}

struct address_text address_format(struct in6_addr address)
{
	struct address_text out = { "" };

	if (IN6_IS_ADDR_V4MAPPED(&address))
		inet_ntop(AF_INET, &address.s6_addr[IPV4_OFFSET], out.text, sizeof out.text);
	else
		inet_ntop(AF_INET6, &address, out.text, sizeof out.text);
	return out;
}

static bool parse_bare(const char *text, struct in6_addr *address)
{
	struct in_addr four;

	if (inet_pton(AF_INET, text, &four) != 1)
		return inet_pton(AF_INET6, text, address) == 1;
	*address = map_ipv4(four);
	return true;
}

bool address_parse(const char *text, size_t length, struct in6_addr *address)
{
	char copy[64];

	for (; length && (*text == ' ' || *text == '\t'); length--)
		text++;
	text_copy(copy, sizeof copy, text, length);

	bool in_brackets = *copy == '[', has_port = strchr(copy, ':') == strrchr(copy, ':');
	copy[strcspn(copy, in_brackets ? "]" : has_port ? ": \t" : " \t")] = 0;
	return parse_bare(copy + in_brackets, address);
}

uint64_t address_client(struct in6_addr address)
{
	return load_uint(&address.s6_addr[IN6_IS_ADDR_V4MAPPED(&address) ? 8 : 0], 8, true);
}

bool network_parse(const char *text, struct network *network, struct error *err)
{
	size_t length = strcspn(text, "/");
	uint64_t most = memchr(text, ':', length) ? ADDRESS_BITS : IPV4_BITS, bits = most;
	char bare[64];

	text_copy(bare, sizeof bare, text, length);
	if (!parse_bare(bare, &network->address) ||
	    (text[length] && (!text_parse_decimal(text + length + 1, &bits) || bits > most)))
		return fail(err, ERR_BAD_REQUEST,
			    "'%s' is not one address or network, such as ::1 or 10.0.0.0/24", text);
	network->prefix_bits = (unsigned)(ADDRESS_BITS - most + bits);
	return true;
}

static bool network_contains(const struct network *network, struct in6_addr address)
{
	unsigned whole = network->prefix_bits / 8, rest = network->prefix_bits % 8;

	return memcmp(&network->address, &address, whole) == 0 &&
	       (!rest ||
		!((network->address.s6_addr[whole] ^ address.s6_addr[whole]) >> (8 - rest)));
}

bool networks_contain(const struct network_array *networks, struct in6_addr address)
{
	ARRAY_FOREACH(network, networks)
		if (network_contains(network, address))
			return true;
	return false;
}
