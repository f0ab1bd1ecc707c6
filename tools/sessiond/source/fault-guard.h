/*
 * Counters in a buffer file need atomic access, and so a mapping, which raises SIGBUS once the file
 * is cut short. The guard puts a page of zeros in its place, and the access goes on.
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

/* Names the mapping that this thread is about to use, or none. */
void fault_guard_watch(struct guarded_mapping *mapping);

#endif
