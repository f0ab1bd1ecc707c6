/* What the headers of RHEL 8 and 9 lack. The running kernel may have it all the same. */
#ifndef LTTCTF_COMPAT_CONSTANTS_H
#define LTTCTF_COMPAT_CONSTANTS_H

/* Each is spelled as in the kernel's headers, so those may define it again. */
#define CLONE_CLEAR_SIGHAND 0x100000000ULL
#define CLONE_INTO_CGROUP 0x200000000ULL
#define FUTEX_LOCK_PI2 13
#define GRND_INSECURE 0x0004
#define IORING_ENTER_SQ_WAIT (1U << 2)
#define __NR_pidfd_open 434
#define __NR_clone3 435
#define __NR_close_range 436
#define __NR_pidfd_getfd 438
#define __NR_epoll_pwait2 441

/* It gives each of those numbers its SYS_ name. */
#include <sys/syscall.h>
#include <sys/mman.h>

#ifndef MREMAP_DONTUNMAP
#define MREMAP_DONTUNMAP 4
#endif
#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 __NR_epoll_pwait2
#endif

#endif
