/* The shim's text for socket addresses, against inet_ntop(). */
#include <arpa/inet.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>

#include <cmocka.h>

#include "preload/base/socket-address.h"

#define ROUNDS 20000

static unsigned int seed = 1;

static void ipv4_agrees_with_inet_ntop(void **state)
{
	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		struct sockaddr_in address = { .sin_family = AF_INET, .sin_port = rand_r(&seed) };
		char host[INET_ADDRSTRLEN];
		char expected[ADDRESS_TEXT_SIZE];

		address.sin_addr.s_addr = (uint32_t)rand_r(&seed) << 8 ^ rand_r(&seed);
		inet_ntop(AF_INET, &address.sin_addr, host, sizeof(host));
		snprintf(expected, sizeof(expected), "%s:%d", host, ntohs(address.sin_port));
		assert_string_equal(address_format(ADDRESS_TEXT, &address, sizeof(address)),
				    expected);
	}
}

/* Each round has another pattern of zero groups. */
static void ipv6_agrees_with_inet_ntop(void **state)
{
	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		struct sockaddr_in6 address = { .sin6_family = AF_INET6, .sin6_port = htons(80) };
		uint16_t *groups = address.sin6_addr.s6_addr16;
		char host[INET6_ADDRSTRLEN];
		char expected[ADDRESS_TEXT_SIZE];

		for (int i = 0; i < 8; i++) {
			uint16_t value = rand_r(&seed) % 4 ? rand_r(&seed) % 0xffff : 0xffff;

			groups[i] = round >> i & 1 ? htons(value >> rand_r(&seed) % 2 * 8) : 0;
		}
		inet_ntop(AF_INET6, &address.sin6_addr, host, sizeof(host));
		snprintf(expected, sizeof(expected), "[%s]:80", host);
		assert_string_equal(address_format(ADDRESS_TEXT, &address, sizeof(address)),
				    expected);
	}
}

static void a_scope_follows_its_address(void **state)
{
	struct sockaddr_in6 address = { .sin6_family = AF_INET6, .sin6_scope_id = 3 };

	(void)state;
	inet_pton(AF_INET6, "fe80::1", &address.sin6_addr);
	assert_string_equal(address_format(ADDRESS_TEXT, &address, sizeof(address)),
			    "[fe80::1%3]:0");
}

static void a_local_name_ends_where_its_length_says(void **state)
{
	struct sockaddr_un address = { AF_UNIX, "\0a\0bc" };

	(void)state;
	assert_string_equal(address_format(ADDRESS_TEXT, &address, 6), "@a@b");
	assert_null(address_format(ADDRESS_TEXT, &address, 2));
	memset(address.sun_path, 'x', sizeof(address.sun_path));
	assert_int_equal(strlen(address_format(ADDRESS_TEXT, &address, 1000)),
			 sizeof(address.sun_path));
}

static void an_address_that_was_cut_short_is_not_guessed_at(void **state)
{
	struct sockaddr_in6 address = { .sin6_family = AF_INET6 };
	socklen_t length = sizeof(address);

	(void)state;
	assert_string_equal(address_format_returned(ADDRESS_TEXT, &address, &length, 16),
			    "family 10");
	assert_string_equal(address_format(ADDRESS_TEXT, (void *)8, 16), "(bad address)");
	assert_null(address_format(ADDRESS_TEXT, NULL, 16));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ipv4_agrees_with_inet_ntop),
		cmocka_unit_test(ipv6_agrees_with_inet_ntop),
		cmocka_unit_test(a_scope_follows_its_address),
		cmocka_unit_test(a_local_name_ends_where_its_length_says),
		cmocka_unit_test(an_address_that_was_cut_short_is_not_guessed_at),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
