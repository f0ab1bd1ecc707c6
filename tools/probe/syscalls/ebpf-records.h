/* Handles the records of the eBPF program, and accounts for those that it could not write. */
#ifndef LTTCTF_PROBE_SYSCALLS_EBPF_RECORDS_H
#define LTTCTF_PROBE_SYSCALLS_EBPF_RECORDS_H

#include "tools/probe/process.h"

/* Handles those from before this time, and advances the clock to each. */
void ebpf_records_take_until(uint64_t ns);

/* Counts the losses of which no record has told yet, for this thread if it is recorded. */
void ebpf_records_settle_losses(struct thread *thread);

#endif
