/* Finds the bytes that a call has moved, for --data. */
#ifndef LTTCTF_PROBE_SYSCALLS_DATA_H
#define LTTCTF_PROBE_SYSCALLS_DATA_H

#include "tools/probe/syscalls/witness.h"

struct data {
	char *bytes; /* in the witness's room */
	size_t size;
};

/* The call must have a data argument. */
struct data data_of_call(struct witness *witness, const struct lttctf_syscall_call *call,
			 int64_t result, size_t limit);

#endif
