/* The steps by which the program makes life hard for its tracer. */
#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "workload.h"

#define FIRST_ADVICE_OF_5_14 22

void step_lock_memory(long unused)
{
	(void)unused;
	if (mlockall(MCL_CURRENT | MCL_FUTURE) < 0)
		err(EXIT_FAILURE, "mlockall");
}

void step_user(long id)
{
	if (setgid(id) < 0 || setuid(id) < 0)
		err(EXIT_FAILURE, "setuid");
}

void step_use_descriptors_up(long unused)
{
	(void)unused;
	while (dup(STDERR_FILENO) >= 0)
		continue;
}

/* From now on, and in what it executes, madvise() knows no MADV_POPULATE_READ or _WRITE. */
void step_old_kernel(long unused)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_madvise, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
		BPF_JUMP(BPF_JMP | BPF_JGE, FIRST_ADVICE_OF_5_14, 0, 1),
		BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EINVAL),
		BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { sizeof(steps) / sizeof(*steps), steps };

	(void)unused;
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) < 0)
		err(EXIT_FAILURE, "seccomp");
	if (madvise(NULL, 0, FIRST_ADVICE_OF_5_14 + 1) == 0)
		errx(EXIT_FAILURE, "the filter has no effect");
}
