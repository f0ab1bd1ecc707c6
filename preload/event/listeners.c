#include "preload/event/listeners.h"

#include <limits.h>
#include <netinet/in.h>
#include <stdatomic.h>
#include <string.h>

#include "liblttctf/shared/sys.h"

#define MAX_UNKNOWN 16

/* After an attach. A server opens its listeners first, so their numbers are low. */
#define FDS_TO_SEARCH 256

static _Atomic uint8_t ports[(UINT16_MAX + 1) / CHAR_BIT];

/* The descriptor in the high half, and its port in the low. */
static _Atomic uint64_t last_bound;

/* The latest listeners whose ports are not known, each plus 1. */
static atomic_int unknown[MAX_UNKNOWN];
static atomic_uint unknown_count;
static atomic_bool has_unseen_listeners;

/* An IPv6 address has its port in the same place. A program's address need not be aligned. */
static unsigned int port_of(const void *address)
{
	struct sockaddr_in start;

	memcpy(&start, address, offsetof(struct sockaddr_in, sin_addr));
	return start.sin_family == AF_INET || start.sin_family == AF_INET6 ? start.sin_port : 0;
}

static void add_port(unsigned int port)
{
	if (port)
		ports[port / CHAR_BIT] |= 1U << port % CHAR_BIT;
}

void listeners_note_bind(int fd, const struct sockaddr *address, socklen_t length)
{
	last_bound = (uint64_t)fd << 32 | (length >= sizeof(*address) ? port_of(address) : 0);
}

void listeners_note_listen(int fd)
{
	uint64_t bound = atomic_exchange(&last_bound, 0);

	if (bound >> 32 == (uint64_t)fd && (uint16_t)bound)
		add_port((uint16_t)bound);
	else
		unknown[unknown_count++ % MAX_UNKNOWN] = fd + 1;
}

void listeners_note_attach(void)
{
	has_unseen_listeners = true;
}

/* The number may have been closed since, and given to something else. */
static void add_if_listening(int fd)
{
	struct sockaddr address = { 0 };
	int listens = 0;

	lttctf_sys(SYS_getsockopt, fd, SOL_SOCKET, SO_ACCEPTCONN, &listens,
		   &(socklen_t){ sizeof(listens) });
	if (listens)
		lttctf_sys(SYS_getsockname, fd, &address, &(socklen_t){ sizeof(address) });
	listeners_add(&address);
}

void listeners_find_ports(void)
{
	for (size_t i = 0; i < MAX_UNKNOWN; i++) {
		int fd = unknown[i] ? atomic_exchange(&unknown[i], 0) - 1 : -1;

		if (fd >= 0)
			add_if_listening(fd);
	}
	if (has_unseen_listeners) {
		for (int fd = 0; fd < FDS_TO_SEARCH; fd++)
			add_if_listening(fd);
		has_unseen_listeners = false;
	}
}

void listeners_add(const struct sockaddr *address)
{
	add_port(port_of(address));
}

bool listeners_have_port_of(const struct sockaddr *address)
{
	unsigned int port = port_of(address);

	return ports[port / CHAR_BIT] & 1U << port % CHAR_BIT;
}
