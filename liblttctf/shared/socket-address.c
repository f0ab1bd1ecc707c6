#include "liblttctf/shared/socket-address.h"

#include <arpa/inet.h>
#include <string.h>
#include <sys/un.h>

#include "liblttctf/shared/string-builder.h"

union any_address {
	struct sockaddr plain;
	struct sockaddr_in ipv4;
	struct sockaddr_in6 ipv6;
	struct sockaddr_un local;
};

static void add_ipv4(struct lttctf_string_builder *text, const uint8_t *bytes)
{
	for (int i = 0; i < 4; i++) {
		lttctf_string_add(text, i ? "." : "");
		lttctf_string_add_number(text, bytes[i], 10);
	}
}

/* Follows RFC 5952. inet_ntop() calls sprintf(), which needs too much of a signal stack. */
static void add_ipv6(struct lttctf_string_builder *text, const struct in6_addr *address)
{
	int gap = -1;
	int gap_length = 1;

	if (IN6_IS_ADDR_V4MAPPED(address) ||
	    (IN6_IS_ADDR_V4COMPAT(address) && address->s6_addr16[6])) {
		lttctf_string_add(text, address->s6_addr16[5] ? "::ffff:" : "::");
		add_ipv4(text, &address->s6_addr[12]);
		return;
	}
	for (int i = 0, zeros = 0; i < 8; i++) {
		zeros = address->s6_addr16[i] ? 0 : zeros + 1;
		if (zeros > gap_length) {
			gap_length = zeros;
			gap = i + 1 - zeros;
		}
	}
	for (int i = 0; i < 8; i++) {
		if (i == gap) {
			lttctf_string_add(text, "::");
			i += gap_length - 1;
			continue;
		}
		lttctf_string_add(text, i && (gap < 0 || i != gap + gap_length) ? ":" : "");
		lttctf_string_add_number(text, ntohs(address->s6_addr16[i]), 16);
	}
}

static void add_port(struct lttctf_string_builder *text, in_port_t port)
{
	lttctf_string_add(text, ":");
	lttctf_string_add_number(text, ntohs(port), 10);
}

/* An abstract name starts with a zero byte and may hold more. Each is shown as @, as ss does. */
static void add_local(struct lttctf_string_builder *text, const char *path, size_t size)
{
	for (size_t i = 0; i < size && (path[i] || !path[0]); i++)
		lttctf_string_add(text, (char[]){ path[i] ? path[i] : '@', '\0' });
}

const char *lttctf_address_format(char *buffer, const void *address, size_t length)
{
	struct lttctf_string_builder text = lttctf_string_start(buffer, LTTCTF_ADDRESS_TEXT_SIZE);
	union any_address any = { .local = { 0 } };
	size_t size = length < sizeof(any.local) ? length : sizeof(any.local);

	if (size < sizeof(sa_family_t))
		return NULL;
	memcpy(&any, address, size);
	if (any.plain.sa_family == AF_INET && size >= offsetof(struct sockaddr_in, sin_zero)) {
		add_ipv4(&text, (const uint8_t *)&any.ipv4.sin_addr);
		add_port(&text, any.ipv4.sin_port);
	} else if (any.plain.sa_family == AF_INET6 &&
		   size >= offsetof(struct sockaddr_in6, sin6_scope_id)) {
		lttctf_string_add(&text, "[");
		add_ipv6(&text, &any.ipv6.sin6_addr);
		if (any.ipv6.sin6_scope_id) {
			lttctf_string_add(&text, "%");
			lttctf_string_add_number(&text, any.ipv6.sin6_scope_id, 10);
		}
		lttctf_string_add(&text, "]");
		add_port(&text, any.ipv6.sin6_port);
	} else if (any.plain.sa_family == AF_UNIX) {
		add_local(&text, any.local.sun_path, size - sizeof(sa_family_t));
	} else {
		lttctf_string_add(&text, "family ");
		lttctf_string_add_number(&text, any.plain.sa_family, 10);
	}
	return *buffer ? buffer : NULL;
}
