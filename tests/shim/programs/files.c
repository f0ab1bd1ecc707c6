/* Every call of @files that works on descriptors. */
#include <pty.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <sys/uio.h>

#include "expect.h"

/* clang-format off */

#define FD3 " ret=3 errno=0"

/* Unknown to the compiler, so that a fortified build calls the checking variants. */
static volatile int read_only = O_RDONLY;
static volatile size_t four = 4;
static char buffer[16] = "0123456789";

static void shut(int fd)
{
	SEE(close(fd), "close(fd=%d)" OK, fd);
}

static void opening(void)
{
	SEE(open("a", O_CREAT | O_RDWR, 0640), "open(pathname='a' flags=0x42 mode=0640)" FD3);
	shut(3);
	SEE(open("a", read_only), "open(pathname='a' flags=0x0 mode=00)" FD3);
	shut(3);
	SEE(open("none", O_RDONLY, 0777), "open(pathname='none' flags=0x0 mode=00) ret=-1 errno=2");
	SEE(open(BAD, O_RDONLY), "open(pathname='(bad address)' flags=0x0 mode=00) ret=-1 errno=14");
	SEE(openat(AT_FDCWD, "b", O_CREAT | O_WRONLY, 0600), "openat(dirfd=-100 pathname='b' flags=0x41 mode=0600)" FD3);
	SEE(openat(3, "c", read_only), "openat(dirfd=3 pathname='c' flags=0x0 mode=00) ret=-1 errno=20");
	shut(3);
	SEE(creat("c", 0604), "creat(pathname='c' mode=0604)" FD3);
	shut(3);
	SEE(close(3), "close(fd=3) ret=-1 errno=9");
	SEE(shm_open("/lttctf-test-none", O_RDWR, 0600), "shm_open(name='/lttctf-test-none' oflag=0x2 mode=0600) ret=-1 errno=2");
}

static void temporaries(void)
{
	char name[][16] = { "tXXXXXX", "tXXXXXX", "tXXXXXX.c", "tXXXXXX.c", "tXXXXXX" };

	SEE(mkstemp(name[0]), "mkstemp(template='tXXXXXX')" FD3 " pathname='%s'", name[0]);
	SEE(mkostemp(name[1], O_APPEND), "mkostemp(template='tXXXXXX' flags=0x400) ret=4 errno=0 pathname='%s'", name[1]);
	SEE(mkstemps(name[2], 2), "mkstemps(template='tXXXXXX.c' suffixlen=2) ret=5 errno=0 pathname='%s'", name[2]);
	SEE(mkostemps(name[3], 2, O_APPEND), "mkostemps(template='tXXXXXX.c' suffixlen=2 flags=0x400) ret=6 errno=0 pathname='%s'", name[3]);
	SEE(mkdtemp(name[4]), "mkdtemp(template='tXXXXXX') ret=" P " errno=0 pathname='%s'", AT(name[4]), name[4]);
#if __GLIBC_PREREQ(2, 34)
	SEE(close_range(3, 6, 0), "close_range(first=3 last=6 flags=0x0)" OK);
#else
	syscall(SYS_close_range, 3, 6, 0);
#endif
}

static void making(void)
{
	sigset_t none = { 0 };
	eventfd_t value;
	int pair[2];

	SEE(dup(1), "dup oldfd=1" FD3);
	SEE(dup2(3, 20), "dup2 oldfd=3 newfd=20 ret=20 errno=0");
	SEE(dup3(3, 21, O_CLOEXEC), "dup3 oldfd=3 newfd=21 flags=0x80000 ret=21 errno=0");
	SEE(fcntl(3, F_DUPFD, 30), "fcntl(fd=3 cmd=0 arg=0x1E) ret=30 errno=0");
	SEE(fcntl(21, F_GETFD, 77), "fcntl(fd=21 cmd=1 arg=0x0) ret=1 errno=0");
	SEE(pipe(pair), "pipe" OK " pipefd0=4 pipefd1=5");
	SEE(pipe(BAD), "pipe ret=-1 errno=14 pipefd0=-1 pipefd1=-1");
	SEE(pipe2(pair, O_NONBLOCK), "pipe2 flags=0x800" OK " pipefd0=6 pipefd1=7");
	SEE(ioctl(6, FIONREAD, pair), "ioctl(fd=6 request=0x541B)" OK);
	SEE(eventfd(2, 0), "eventfd initval=2 flags=0x0 ret=8 errno=0");
	SEE(eventfd_write(8, 5), "eventfd_write(fd=8 value=5)" OK);
	SEE(eventfd_read(8, &value), "eventfd_read(fd=8)" OK);
	CHECK(value == 7);
	SEE(memfd_create("m", 1), "memfd_create name='m' flags=0x1 ret=9 errno=0");
	SEE(signalfd(-1, &none, 0), "signalfd fd=-1 flags=0x0 ret=10 errno=0");
	SEE(timerfd_create(1, 0), "timerfd_create clockid=1 flags=0x0 ret=11 errno=0");
	SEE(inotify_init(), "inotify_init ret=%ld errno=*", ret);
	SEE(inotify_init1(1), "inotify_init1 flags=0x1 ret=-1 errno=22");
	SEE(openpty(&pair[0], &pair[1], NULL, NULL, NULL), "openpty" OK " amaster=%d aslave=%d", pair[0], pair[1]);
#if __GLIBC_PREREQ(2, 34)
	SEE_VOID(closefrom(3), "closefrom lowfd=3");
#else
	close_inherited();
#endif
}

static void transferring(void)
{
	struct iovec parts[] = { { buffer, 2 }, { buffer + 2, 3 } };

	SEE(open("a", O_RDWR), "open(*)" FD3);
	SEE(write(3, buffer, 10), "write(fd=3 count=10) ret=10 errno=0");
	SEE(write(3, BAD, 10), "write(fd=3 count=10) ret=-1 errno=14");
	SEE(lseek(3, -2, SEEK_END), "lseek fd=3 offset=-2 whence=2 ret=8 errno=0");
	SEE(read(3, buffer, four), "read(fd=3 count=4) ret=2 errno=0");
	SEE(pread(3, buffer, four, 7), "pread(fd=3 count=4 offset=7) ret=3 errno=0");
	SEE(pread(3, buffer, 4, 1L << 40), "pread(fd=3 count=4 offset=1099511627776)" OK);
	SEE(pwrite(3, buffer, 4, 1), "pwrite(fd=3 count=4 offset=1) ret=4 errno=0");
	SEE(writev(3, parts, 2), "writev(fd=3 iovcnt=2) ret=5 errno=0");
	SEE(readv(3, parts, 2), "readv(fd=3 iovcnt=2)" OK);
	SEE(preadv(3, parts, 2, 11), "preadv(fd=3 iovcnt=2 offset=11) ret=4 errno=0");
	SEE(pwritev(3, parts, 1, 3), "pwritev(fd=3 iovcnt=1 offset=3) ret=2 errno=0");
	SEE(preadv2(3, parts, 2, 12, 0), "preadv2(fd=3 iovcnt=2 offset=12 flags=0x0) ret=3 errno=0");
	SEE(pwritev2(3, parts, 2, 1, RWF_DSYNC), "pwritev2(fd=3 iovcnt=2 offset=1 flags=0x2) ret=5 errno=0");
}

static void splicing(void)
{
	struct iovec part = { buffer, 4 };
	off_t offset = 0;
	int pair[2];

	SEE(open("b", O_RDWR), "open(*) ret=4 errno=0");
	SEE(pipe(pair), "pipe *pipefd0=5*");
	SEE(pipe(pair), "pipe *pipefd0=7*");
	SEE(sendfile(4, 3, &offset, 6), "sendfile(out_fd=4 in_fd=3 count=6) ret=6 errno=0");
	SEE(copy_file_range(3, &offset, 4, NULL, 2, 0), "copy_file_range(fd_in=3 fd_out=4 len=2 flags=0x0) ret=2 errno=0");
	SEE(splice(3, &offset, 6, NULL, 99, 1), "splice(fd_in=3 fd_out=6 len=99 flags=0x1) ret=7 errno=0");
	SEE(tee(5, 8, 3, 2), "tee(fd_in=5 fd_out=8 len=3 flags=0x2) ret=3 errno=0");
	SEE(vmsplice(6, &part, 1, 0), "vmsplice(fd=6 nr_segs=1 flags=0x0) ret=4 errno=0 from_pipe=0");
}

static void keeping(void)
{
	SEE(fsync(3), "fsync(fd=3)" OK);
	SEE(fdatasync(5), "fdatasync(fd=5) ret=-1 errno=22");
	SEE(syncfs(99), "syncfs(fd=99) ret=-1 errno=9");
	SEE(sync_file_range(3, 1, 2, 2), "sync_file_range(fd=3 offset=1 nbytes=2 flags=0x2)" OK);
	SEE(msync(BAD, 5, MS_SYNC), "msync(addr=0x8 length=5 flags=0x4) ret=-1 errno=22");
	SEE(truncate("a", 3), "truncate(path='a' length=3)" OK);
	SEE(ftruncate(3, -1), "ftruncate(fd=3 length=-1) ret=-1 errno=22");
	SEE(fallocate(99, 1, 2, 3), "fallocate(fd=99 mode=0x1 offset=2 len=3) ret=-1 errno=9");
	SEE(posix_fallocate(99, 2, 3), "posix_fallocate(fd=99 offset=2 len=3) ret=9 errno=9");
	SEE(posix_fadvise(3, 1, 4, 2), "posix_fadvise(fd=3 offset=1 len=4 advice=2)" OK);
	SEE(flock(3, LOCK_EX | LOCK_NB), "flock(fd=3 operation=0x6)" OK);
	SEE(lockf(3, F_TLOCK, 7), "lockf(fd=3 cmd=2 len=7)" OK);
}

int main(int argc, char **argv)
{
	(void)argv;
	close_inherited();
	/* Only on request, since it waits for the whole machine's writes. */
	if (argc > 1)
		SEE_VOID(sync(), "sync()");
	opening();
	temporaries();
	making();
	transferring();
	splicing();
	keeping();
	return 0;
}
