/* Makes the descriptors of a system call's events. slots.h fills them in. */
#ifndef LTTCTF_SHARED_SYSCALLS_DESCRIBE_H
#define LTTCTF_SHARED_SYSCALLS_DESCRIBE_H

#include <lttctf/abi.h>

#include "liblttctf/shared/syscalls/table.h"

union lttctf_syscall_descriptor {
	struct lttctf_descriptor head;
	char bytes[160];
};

/* `role` is one half of a span. */
void lttctf_syscall_describe(union lttctf_syscall_descriptor *out, unsigned int row,
			     enum lttctf_role role);

#endif
