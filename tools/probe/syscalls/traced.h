/* What is kept of a process and of a thread, for recording their system calls from outside. */
#ifndef LTTCTF_PROBE_SYSCALLS_TRACED_H
#define LTTCTF_PROBE_SYSCALLS_TRACED_H

#include "liblttctf/shared/syscalls/slots.h"
#include "tools/common/map.h"
#include "tools/probe/process.h"

enum mechanism { BY_NOTHING, BY_EBPF, BY_PTRACE };

struct traced_process {
	/* If the shim has its calls, `--syscalls-by auto` leaves them to that. */
	enum { PLACE_UNKNOWN, PLACE_INSIDE, PLACE_OUTSIDE } place;
	enum mechanism mechanism;
	bool is_about_to_exec; /* a program that will not be rewritten */
	bool follows_children; /* as its mark in the kernel says */
	bool is_new_image; /* it began at an exec, of which our own record is still to come */
	bool has_stale_maps;
	bool is_refused;
	bool is_way_told;
	bool is_32_bit_told;
	bool is_unread_told;
	struct map descriptors; /* descriptors.c keeps it */
};

struct traced_thread {
	struct lttctf_syscall_call call;
	struct span span;
	int64_t last_result;
	bool is_in_call;
	bool has_made_call;
	bool has_unread_argument;
	struct descriptor **files; /* as the eBPF program has told of them; may be NULL */
};

struct traced_thread *traced_thread_of(struct thread *thread);

/*
 * These do what perf events would have done, unless those have. They return NULL if the process is
 * not followed.
 */
struct thread *traced_find_thread(int32_t pid, int32_t tid);
struct thread *traced_fork(struct process *parent, const char *name, int32_t pid, int32_t tid);
struct thread *traced_exec(int32_t pid, const char *name);
void traced_end(int32_t tid);

/* For a child that turns out to have inherited the mechanism. */
void traced_take(struct process *process, enum mechanism mechanism);

/* The shim records the process's calls from here on. */
void traced_rewritten(struct process *process);

#endif
