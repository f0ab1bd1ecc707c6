/* The socket addresses that a program gives and gets, as text. */
#ifndef LTTCTF_PRELOAD_BASE_SOCKET_ADDRESS_H
#define LTTCTF_PRELOAD_BASE_SOCKET_ADDRESS_H

#include <sys/socket.h>

#include "liblttctf/shared/socket-address.h"

#define ADDRESS_TEXT_SIZE LTTCTF_ADDRESS_TEXT_SIZE

/* A buffer that lasts to the end of the caller's block. */
#define ADDRESS_TEXT ((char[ADDRESS_TEXT_SIZE]){ "" })

/* These return the text, or NULL where there is no address. Pointers may be bad. */
const char *address_format(char *buffer, const void *address, socklen_t length);

/* For an address that a call has returned: `capacity` is what `length` held before. */
const char *address_format_returned(char *text, const void *address, const socklen_t *length,
				    socklen_t capacity);

/* Asks the kernel, since the caller of accept() may not have asked for the address. */
const char *address_format_peer(char *text, int fd);

socklen_t address_capacity(const socklen_t *length);

#endif
