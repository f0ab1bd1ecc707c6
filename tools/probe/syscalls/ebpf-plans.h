/* Works out from the table of system calls what the eBPF program must copy for each. */
#ifndef LTTCTF_PROBE_SYSCALLS_EBPF_PLANS_H
#define LTTCTF_PROBE_SYSCALLS_EBPF_PLANS_H

#include <stdint.h>

#include "tools/probe/syscalls/wire.h"

struct wire_plan ebpf_plan_for(unsigned int row, uint32_t sessions);

#endif
