/* Turns what the kernel tells of a thread's running into cpu:sample, cpu:time and sched:off. */
#ifndef LTTCTF_PROBE_ACTIVITY_H
#define LTTCTF_PROBE_ACTIVITY_H

#include "tools/probe/source.h"
#include "tools/remote/registers.h"

extern const struct source activity_source;

struct sample {
	uint64_t period_ns;
	bool is_in_kernel;
	struct remote_registers registers; /* none is known if the thread has no user side */
	const void *stack;
	size_t stack_size;
};

/* The shortest period that any session wants for samples of the process, or 0. */
uint64_t activity_wanted_period(const struct process *process);
bool activity_wants_switches(const struct process *process);

/* All of these happen at probe_now(). */
void activity_switch_in(struct thread *thread);
void activity_switch_out(struct thread *thread, bool is_preempted);
void activity_sample(struct thread *thread, const struct sample *sample);
void activity_throttle(struct thread *thread, bool is_throttled);

/* For a thread that no record has told of yet. */
void activity_assume(struct thread *thread, enum run_state run);

/* Call it when records of the thread's switches may have been missed. */
void activity_lose_track(struct thread *thread);

/* The kernel has dropped so many records of this CPU, whose last was of this thread, or NULL. */
void activity_records_lost(int32_t cpu, struct thread *last, uint64_t count);

/* Tells sessions that have just begun to want it that the thread is off the processor. */
void activity_apply_rules(struct thread *thread);

#endif
