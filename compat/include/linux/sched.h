/* The arguments of clone3, which came with Linux 5.3. */
#ifndef LTTCTF_COMPAT_SCHED_H
#define LTTCTF_COMPAT_SCHED_H

#include_next <linux/sched.h>
#include <linux/types.h>

#ifndef CLONE_ARGS_SIZE_VER0
#define CLONE_ARGS_SIZE_VER0 64

struct clone_args {
	__aligned_u64 flags, pidfd, child_tid, parent_tid, exit_signal, stack, stack_size, tls;
};
#endif

#endif
