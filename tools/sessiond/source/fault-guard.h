/*
 * Counters in a buffer file need atomic access, and so a mapping, which raises SIGBUS if the file
 * is truncated. The guard then maps zeros from there on, and the access continues.
 */
#ifndef LTTCTF_SESSIOND_SOURCE_FAULT_GUARD_H
#define LTTCTF_SESSIOND_SOURCE_FAULT_GUARD_H

#include <signal.h>
#include <stddef.h>

struct guarded_mapping {
	char *start;
	size_t size;
	volatile sig_atomic_t faulted;
};

void fault_guard_install(void);

/* Guards the mapping that this thread is about to use. NULL guards none. */
void fault_guard_watch(struct guarded_mapping *mapping);

#endif
