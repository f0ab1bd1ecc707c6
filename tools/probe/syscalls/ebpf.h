/* Loads the eBPF program, and tells it which processes and calls are wanted. */
#ifndef LTTCTF_PROBE_SYSCALLS_EBPF_H
#define LTTCTF_PROBE_SYSCALLS_EBPF_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Attaches it, after loading it with a ring that suits these sessions. Returns NULL, or why it
 * cannot, in words that follow "eBPF".
 */
const char *ebpf_attach(int epoll, uint32_t sessions);

/* Until this, every system call on the machine is slower. */
void ebpf_detach(void);

bool ebpf_is_attached(void);

/* Call it when the rules have changed. */
void ebpf_renew(uint32_t sessions);

/* With `is_new`, its threads forget what they have told us. Sets errno on failure. */
bool ebpf_mark(int32_t pid, bool follows_children, bool is_new);
void ebpf_unmark(int32_t pid);

/* How many events have found no room. */
uint64_t ebpf_lost(void);

#endif
