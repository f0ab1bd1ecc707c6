/* System calls with named constants. Most fail, so that strace shows no structure's contents. */
#include <fcntl.h>
#include <linux/close_range.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CLOSED 99
/* It is shown as an address, where a null pointer would be a constant to strace. */
#define BAD 8L

static void named(void)
{
	int word = 1;

	syscall(SYS_openat, AT_FDCWD, "absent", O_RDONLY | O_CLOEXEC | O_DIRECTORY | O_NONBLOCK);
	syscall(SYS_openat, CLOSED, "new", O_WRONLY | O_CREAT | O_TRUNC | O_SYNC, 0644);
	syscall(SYS_unlinkat, AT_FDCWD, "absent", AT_REMOVEDIR);
	syscall(SYS_faccessat2, AT_FDCWD, "absent", R_OK | X_OK, AT_EACCESS);
	syscall(SYS_newfstatat, AT_FDCWD, "absent", BAD, AT_SYMLINK_NOFOLLOW);
	syscall(SYS_renameat2, AT_FDCWD, "absent", AT_FDCWD, "other", RENAME_NOREPLACE);
	syscall(SYS_lseek, CLOSED, 0L, SEEK_END);
	syscall(SYS_fcntl, CLOSED, F_SETFD, (long)FD_CLOEXEC);
	syscall(SYS_fcntl, CLOSED, F_SETFL, (long)O_RDWR | O_NONBLOCK);
	syscall(SYS_fcntl, CLOSED, F_DUPFD_CLOEXEC, 1L);
	syscall(SYS_ioctl, CLOSED, TIOCGWINSZ, BAD);
	syscall(SYS_flock, CLOSED, LOCK_EX | LOCK_NB);
	syscall(SYS_dup3, CLOSED, 98, O_CLOEXEC);
	syscall(SYS_close_range, 98, CLOSED, CLOSE_RANGE_CLOEXEC);
	syscall(SYS_fadvise64, CLOSED, 0L, 0L, POSIX_FADV_SEQUENTIAL);
	syscall(SYS_tee, CLOSED, CLOSED, 1L, SPLICE_F_NONBLOCK);
	syscall(SYS_memfd_create, "name", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	syscall(SYS_mmap, BAD, 1L, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_NORESERVE, CLOSED, 0L);
	syscall(SYS_mprotect, BAD, 1L, PROT_NONE);
	syscall(SYS_madvise, BAD, 1L, MADV_DONTNEED);
	syscall(SYS_msync, BAD, 1L, MS_SYNC);
	syscall(SYS_socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	syscall(SYS_setsockopt, CLOSED, SOL_SOCKET, SO_REUSEADDR, BAD, 4);
	syscall(SYS_setsockopt, CLOSED, SOL_TCP, TCP_MAXSEG, BAD, 4);
	syscall(SYS_accept4, CLOSED, BAD, BAD, SOCK_CLOEXEC);
	syscall(SYS_sendto, CLOSED, "x", 1L, MSG_DONTWAIT | MSG_NOSIGNAL, BAD, 0);
	syscall(SYS_shutdown, CLOSED, SHUT_WR);
	syscall(SYS_epoll_ctl, CLOSED, EPOLL_CTL_ADD, 0,
		&(struct epoll_event){ .events = EPOLLIN | EPOLLET });
	syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &(struct timespec){ 0 });
	syscall(SYS_futex, &word, FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME, 0, BAD, BAD, 1);
	syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, TIMER_ABSTIME, BAD, BAD);
	syscall(SYS_rt_sigaction, SIGINT, BAD, BAD, 8L);
	syscall(SYS_rt_sigprocmask, SIG_SETMASK, BAD, BAD, 8L);
	syscall(SYS_tgkill, 0, 0, SIGURG);
	syscall(SYS_wait4, -1, BAD, WNOHANG | __WALL, BAD);
	syscall(SYS_prlimit64, 0, RLIMIT_NOFILE, BAD, BAD);
	syscall(SYS_prctl, PR_SET_NAME, BAD, 0L, 0L, 0L);
	syscall(SYS_getrandom, BAD, 1L, GRND_NONBLOCK);
}

int main(void)
{
	struct stat status;

	getppid();
	named();
	getppid();
	syscall(SYS_openat, AT_FDCWD, "absent", O_RDONLY | O_CLOEXEC | 0x40000000);
	syscall(SYS_getsockopt, CLOSED, 9999, SO_ERROR, BAD, BAD);
	stat("/dev/null", &status);
	return 0;
}
