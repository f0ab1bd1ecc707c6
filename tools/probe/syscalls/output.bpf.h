/* How the eBPF program builds a record, and sends it. */
#ifndef LTTCTF_PROBE_SYSCALLS_OUTPUT_BPF_H
#define LTTCTF_PROBE_SYSCALLS_OUTPUT_BPF_H

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "tools/probe/syscalls/kernel-types.bpf.h"
#include "tools/probe/syscalls/wire.h"

/* The verifier checks such a function once, and not at each call. It can take only numbers. */
#define CHECKED_ONCE __attribute__((noinline))

/* A record may begin a region up to here. The kernel gives a CPU at most 32 KiB. */
#define DRAFT_ROOM (27 << 10)

/* One program may be preempted by another, but not by itself. */
enum draft_key { ENTRY_DRAFT, EXIT_DRAFT, RETRY_DRAFT, EXEC_DRAFT, DRAFTS };

struct draft {
	__u64 size;
	union {
		struct wire_call call;
		struct wire_file file;
		char bytes[DRAFT_ROOM + sizeof(struct wire_region) + WIRE_PAGE + 8];
	};
};

enum phase { OUTSIDE_CALL, IN_CALL, IN_LOST_CALL, IN_UNSENT_CALL };

struct thread {
	__u32 serial;
	__u32 follows_children;
	__s32 pid;
	__s32 tid;
	__u32 lost;
	__u32 phase;
	__u32 number;
	__u32 flags;
	__u64 arguments[6];
	__s64 last_result;
	__u32 files[WIRE_FILE_SLOTS];
};

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} ring SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct wire_shared);
} shared SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, DRAFTS);
	__type(key, __u32);
	__type(value, struct draft);
} drafts SEC(".maps");

static __always_inline struct wire_shared *get_shared(void)
{
	return bpf_map_lookup_elem(&shared, &(__u32){ 0 });
}

static __always_inline struct draft *get_draft(__u32 key)
{
	return bpf_map_lookup_elem(&drafts, &key);
}

/* The compiler must test the very register that it goes on to use, or the verifier refuses. */
static __always_inline __u64 at_most(__u64 value, __u64 limit)
{
	asm volatile("if %0 <= %1 goto +1; %0 = %1" : "+r"(value) : "r"(limit));
	return value;
}

static __always_inline bool is_ring_half_full(void)
{
	return bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA) >
	       bpf_ringbuf_query(&ring, BPF_RB_RING_SIZE) / 2;
}

/* Waking the probe costs more than a record, so it comes by its timer unless much is waiting. */
static __always_inline bool send(struct thread *thread, struct wire_head *head, __u32 kind,
				 __u64 size, __u64 time)
{
	__u64 room = bpf_ringbuf_query(&ring, BPF_RB_RING_SIZE);
	__u64 used = bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA);
	__u64 step = room / 16;
	bool wakes = kind == WIRE_EXEC || (used ^ (used + size + 8)) >= step;

	/* The last part is kept for the births and ends of threads. */
	if (kind < WIRE_FORK && used + size > room - step)
		return false;
	*head = (struct wire_head){ time, thread->pid, thread->tid, kind, thread->lost };
	if (bpf_ringbuf_output(&ring, head, size, wakes ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP))
		return false;
	thread->lost = 0;
	return true;
}

static __always_inline bool send_draft(struct thread *thread, struct draft *draft, __u32 kind,
				       __u64 time)
{
	return send(thread, &draft->call.head, kind, at_most(draft->size, sizeof(draft->bytes)),
		    time);
}

#endif
