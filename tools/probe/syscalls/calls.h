/* Turns the entry and the exit of a system call into events, whichever way they were seen. */
#ifndef LTTCTF_PROBE_SYSCALLS_CALLS_H
#define LTTCTF_PROBE_SYSCALLS_CALLS_H

#include "tools/probe/syscalls/witness.h"

/* What the sessions' rules ask for, of any process. Each member is a set of sessions. */
struct call_wishes {
	uint32_t begin;
	uint32_t end;
	uint32_t stacks;
};

/* Call it when the rules have changed. Returns the sessions that want some call. */
uint32_t calls_renew(void);

struct call_wishes calls_wishes(unsigned int row);

/* The largest --data of these sessions. */
uint32_t calls_data_limit(uint32_t sessions);

/* A 32-bit call has another table of numbers, so it is recorded as an unknown one. */
void calls_begin(struct witness *witness, uint32_t number, const uint64_t *arguments,
		 bool is_32_bit);
void calls_end(struct witness *witness, int64_t result);

/* Begins the calls in which the process's threads were blocked before we came. */
void calls_begin_blocked(struct process *process);

void calls_fire_overdue(struct thread *thread);

#endif
