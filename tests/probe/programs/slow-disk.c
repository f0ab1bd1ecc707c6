/* Preloaded, it makes each fdatasync() take 50 ms more, however fast the disk is. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int fdatasync(int fd) /* NOLINT(readability-inconsistent-declaration-parameter-name) */
{
	syscall(SYS_nanosleep, &(struct timespec){ .tv_nsec = 50000000 }, NULL);
	return (int)syscall(SYS_fdatasync, fd);
}
