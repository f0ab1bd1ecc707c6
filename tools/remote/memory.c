#include "tools/remote/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

/* A seccomp filter may refuse the system call to a user who may open this file. */
static ssize_t read_through_proc(int32_t pid, uint64_t address, void *to, size_t size)
{
	char path[32];
	ssize_t count;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/mem", pid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -1;
	count = pread(fd, to, size, (off_t)address);
	close(fd);
	return count;
}

size_t remote_read(int32_t pid, uint64_t address, void *to, size_t size)
{
	struct iovec local = { to, size };
	struct iovec remote = { (void *)address, size };
	ssize_t count = process_vm_readv(pid, &local, 1, &remote, 1, 0);

	if (count < 0 && (errno == EPERM || errno == ENOSYS))
		count = read_through_proc(pid, address, to, size);
	return count < 0 ? 0 : (size_t)count;
}
