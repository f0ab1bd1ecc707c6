/* Learns of a call from what the eBPF program copied when it was made. */
#ifndef LTTCTF_PROBE_SYSCALLS_EBPF_WITNESS_H
#define LTTCTF_PROBE_SYSCALLS_EBPF_WITNESS_H

#include "tools/probe/syscalls/wire.h"
#include "tools/probe/syscalls/witness.h"

/* The record must be the oldest in the ring. */
struct witness *ebpf_witness_of(struct thread *thread, const struct wire_call *record);

/* Returns the bytes that the record has from this address on, and lowers `*size` to fit; or NULL.
 */
const void *ebpf_witness_find(const struct wire_call *record, uint64_t address, size_t *size);

bool ebpf_is_exec(const struct wire_call *record);

void ebpf_witness_add_file(struct thread *thread, const struct wire_file *record);
void ebpf_witness_forget(struct traced_thread *traced);

#endif
