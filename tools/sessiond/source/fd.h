/* File descriptors that are kept in structures, where -1 means that there is none. */
#ifndef LTTCTF_SESSIOND_SOURCE_FD_H
#define LTTCTF_SESSIOND_SOURCE_FD_H

#include <unistd.h>

static inline void fd_close(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

#endif
