/*
 * How a process that exits lets `lttctf record --scan` look for its lost blocks. It connects, sends
 * a request, and waits until the socket ends. The address is abstract, so that it is also in reach
 * of a process that has changed its user or its root.
 */
#ifndef LTTCTF_SHARED_EXIT_SCAN_H
#define LTTCTF_SHARED_EXIT_SCAN_H

#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "liblttctf/shared/string-builder.h"

/* It goes on to exit after this long, whatever has become of the scan. */
#define LTTCTF_EXIT_SCAN_SECONDS 60

struct lttctf_exit_scan {
	uint64_t stack_start; /* the program's frames and its registers are above this */
	int32_t tid;
	uint32_t reserved;
};

/* `key` is the session's `scanner`. */
static inline struct sockaddr_un lttctf_exit_scan_address(uint64_t key)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct lttctf_string_builder name =
		lttctf_string_start(address.sun_path + 1, sizeof(address.sun_path) - 1);

	lttctf_string_add(&name, "lttctf-scan-");
	lttctf_string_add_number(&name, key, 16);
	return address;
}

#endif
