#include "liblttctf/shared/sys.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

#ifdef __x86_64__

/* Not through libc, whose calls @syscalls records. One address tells ours from the program's. */
__attribute__((noinline)) long lttctf_syscall(long number, long a, long b, long c, long d, long e,
					      long f)
{
	register long fourth __asm__("r10") = d;
	register long fifth __asm__("r8") = e;
	register long sixth __asm__("r9") = f;

	__asm__ volatile("syscall\n"
			 "nopl %c[mark](%%rax)"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth),
			   "r"(sixth), [mark] "i"(LTTCTF_OWN_SYSCALL_MARK)
			 : "rcx", "r11", "memory");
	return number;
}

#else

long lttctf_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	int saved_errno = errno;
	long result = syscall(number, a, b, c, d, e, f);

	if (result == -1)
		result = -errno;
	errno = saved_errno;
	return result;
}

#endif

static void *map(size_t size, int protection, int flags, int fd, uint64_t offset)
{
	long address = lttctf_sys(SYS_mmap, 0, size, protection, flags, fd, offset);

	return address < 0 ? NULL : (void *)address;
}

void *lttctf_map_private(size_t size)
{
	return map(size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

void *lttctf_map_shared(int fd, uint64_t offset, size_t size, int protection)
{
	return map(size, protection, MAP_SHARED, fd, offset);
}

void lttctf_unmap(void *start, size_t size, bool in_use)
{
	if (!start)
		return;
	if (in_use)
		lttctf_sys(SYS_mmap, start, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
	else
		lttctf_sys(SYS_munmap, start, size);
}

/* Has the kernel add 0 to a word, which gives EFAULT where our own store would give SIGBUS. */
static bool touch(uintptr_t page)
{
	uint32_t no_waiters = 0;

	return lttctf_sys(SYS_futex, &no_waiters, FUTEX_WAKE_OP_PRIVATE, 0, 0, page,
			  FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_LT, 0)) >= 0;
}

bool lttctf_populate(void *start, size_t size)
{
	uintptr_t page_size = getauxval(AT_PAGESZ);
	uintptr_t page = (uintptr_t)start & ~(page_size - 1);
	uintptr_t end = (uintptr_t)start + size;
	long result = lttctf_sys(SYS_madvise, page, end - page, MADV_POPULATE_WRITE);

	if (result != -EINVAL)
		return result == 0;

	/* Linux before 5.14. */
	for (; page < end; page += page_size) {
		if (!touch(page))
			return false;
	}
	return true;
}

uint64_t lttctf_file_size_limit(void)
{
	struct rlimit limit = { 0 };

	lttctf_sys(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
	return limit.rlim_cur;
}

/* It only tells apart processes that share a pid. A seccomp filter might forbid getrandom(). */
uint64_t lttctf_random(void)
{
	uint64_t seed = lttctf_monotonic_ns();

	seed = (seed ^ (uintptr_t)&seed) * UINT64_C(0x9e3779b97f4a7c15);
	return seed ^ seed >> 32;
}

uint64_t lttctf_block_signals(void)
{
	/* Blocking one of these would make a fault that the program handles kill it. */
	uint64_t blocked = ~(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGSYS) |
			     SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE) | SIGNAL_BIT(SIGTRAP));
	uint64_t previous = 0;

	lttctf_sys(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, &previous, sizeof(blocked));
	return previous;
}

void lttctf_restore_signals(uint64_t mask)
{
	lttctf_sys(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask));
}

void lttctf_allow_ptrace_by_peer(long socket)
{
	struct ucred peer = { 0 };

	lttctf_sys(SYS_getsockopt, socket, SOL_SOCKET, SO_PEERCRED, &peer,
		   &(socklen_t){ sizeof(peer) });
	lttctf_sys(SYS_prctl, PR_SET_PTRACER, peer.pid);
}
