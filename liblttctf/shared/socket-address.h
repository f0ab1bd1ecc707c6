/* Socket addresses as text: 127.0.0.1:80, [::1]:80, /run/socket, @abstract. */
#ifndef LTTCTF_SHARED_SOCKET_ADDRESS_H
#define LTTCTF_SHARED_SOCKET_ADDRESS_H

#include <stddef.h>

#define LTTCTF_ADDRESS_TEXT_SIZE 128

/* Returns `buffer`, or NULL where there is no address. It reads at most a struct sockaddr_un. */
const char *lttctf_address_format(char *buffer, const void *address, size_t length);

#endif
