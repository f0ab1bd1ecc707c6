/*
 * Writes lttctf:file or lttctf:socket before a call uses a descriptor of which a session's trace
 * may know nothing, as the shim does.
 */
#ifndef LTTCTF_PROBE_SYSCALLS_DESCRIPTORS_H
#define LTTCTF_PROBE_SYSCALLS_DESCRIPTORS_H

#include "tools/probe/syscalls/witness.h"

void descriptors_add_types(void);

/* A call on it, or for AT_FDCWD with a relative path, is about to be recorded. */
void descriptors_use(struct witness *witness, uint32_t sessions, enum descriptor_place place,
		     int fd);

/* The call that opened it has been recorded. Without an identity, its first use gives one. */
void descriptors_open(struct process *process, uint32_t sessions, int fd, uint32_t identity);

void descriptors_close(struct process *process, int fd);

#endif
