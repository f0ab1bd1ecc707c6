/* Reads the eBPF program's ring. libbpf's reader cannot stop at a time, or look ahead. */
#ifndef LTTCTF_PROBE_SYSCALLS_EBPF_RING_H
#define LTTCTF_PROBE_SYSCALLS_EBPF_RING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tools/probe/syscalls/wire.h"

bool ebpf_ring_open(int map, uint32_t size);

/* The record after this one, or the oldest after NULL. NULL if there is none yet. */
const struct wire_head *ebpf_ring_after(const struct wire_head *record);

size_t ebpf_ring_size_of(const struct wire_head *record);

/* Gives the oldest record's room back. */
void ebpf_ring_release(const struct wire_head *record);

#endif
