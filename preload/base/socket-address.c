#include "preload/base/socket-address.h"

#include <sys/un.h>

#include "liblttctf/shared/sys.h"
#include "preload/base/safe-read.h"

const char *address_format(char *buffer, const void *address, socklen_t length)
{
	size_t size = length < sizeof(struct sockaddr_un) ? length : sizeof(struct sockaddr_un);

	if (!address || size < sizeof(sa_family_t))
		return NULL;
	return safe_can_read(address, size) ? lttctf_address_format(buffer, address, size) :
					      "(bad address)";
}

socklen_t address_capacity(const socklen_t *length)
{
	return safe_can_read(length, sizeof(*length)) ? *length : 0;
}

const char *address_format_returned(char *text, const void *address, const socklen_t *length,
				    socklen_t capacity)
{
	return address_format(text, address, capacity && *length < capacity ? *length : capacity);
}

const char *address_format_peer(char *text, int fd)
{
	struct sockaddr_storage any;
	socklen_t length = sizeof(any);

	return lttctf_sys(SYS_getpeername, fd, &any, &length) < 0 ?
		       NULL :
		       address_format(text, &any, length);
}
