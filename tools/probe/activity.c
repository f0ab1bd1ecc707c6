#include "tools/probe/activity.h"

#include <sys/param.h>

#include "tools/probe/clock.h"
#include "tools/probe/emit.h"
#include "tools/probe/rules.h"

#define TICK_NS (100 * LTTCTF_NS_PER_MS)
/* The kernel samples a thread again at its next tick, or when it next gets a processor. */
#define LONGEST_THROTTLE_NS (10 * LTTCTF_NS_PER_MS)

static struct event_type sample_type = { "cpu:sample", LTTCTF_GROUP_CPU,
					 .fields = FIELDS(
						 { "period_ns", .type = FIELD_U64 },
						 { "in_kernel", .type = LTTCTF_TYPE_BOOL }) };
static struct event_type time_type = { "cpu:time", LTTCTF_GROUP_CPU,
				       .fields = FIELDS({ "time_ns", .type = FIELD_U64 }) };
static struct event_type off_begin_type = {
	"sched:off_begin", LTTCTF_GROUP_SCHED, LTTCTF_ROLE_SPAN_BEGIN,
	.fields = FIELDS({ "preempted", .type = LTTCTF_TYPE_BOOL })
};
static struct event_type off_end_type = { "sched:off_end", LTTCTF_GROUP_SCHED,
					  .role = LTTCTF_ROLE_SPAN_END };

static uint64_t last_loss_ns;

static uint64_t period_of(unsigned int session)
{
	return LTTCTF_NS_PER_SECOND / (rules_session(session)->frequency ?: 1);
}

uint64_t activity_wanted_period(const struct process *process)
{
	uint64_t period = 0;

	FOR_EACH_BIT(session, rules_sessions_for(process, &sample_type)) {
		if (!period || period_of(session) < period)
			period = period_of(session);
	}
	return period;
}

bool activity_wants_switches(const struct process *process)
{
	for (size_t i = 0; i < event_types.count; i++) {
		uint8_t group = event_types.items[i]->group;

		if (i != sample_type.index && process->choices[i].sessions &&
		    (group == LTTCTF_GROUP_CPU || group == LTTCTF_GROUP_SCHED))
			return true;
	}
	return false;
}

static bool is_off(const struct thread *thread)
{
	return thread->run == RUN_PREEMPTED || thread->run == RUN_BLOCKED;
}

static void count_time(struct thread *thread)
{
	if (thread->run == RUN_ON)
		thread->time_ns += probe_now() - thread->counted_until_ns;
	thread->counted_until_ns = probe_now();
}

static void enter(struct thread *thread, enum run_state run)
{
	thread->run = run;
	thread->run_since_ns = thread->counted_until_ns = probe_now();
	thread->switches++;
	if (run == RUN_ON)
		emit_end(thread, &thread->off, &off_end_type);
	else
		activity_apply_rules(thread);
}

/* The record of its return to a processor was lost, so its span must not seem to end only now. */
static void abandon_span_if_lost(struct thread *thread)
{
	if (!is_off(thread) || last_loss_ns < thread->run_since_ns)
		return;
	emit_losses(thread, thread->off.recorded & thread->process->sessions, 1,
		    LTTCTF_LOSS_IN_KERNEL);
	thread->off = (struct span){ 0 };
}

/* A session with a lower frequency than another gets one sample for several. */
static uint64_t samples_due(struct process *process, unsigned int session, uint64_t ns)
{
	uint64_t owed_ns = process->unsampled_ns[session] + ns;

	process->unsampled_ns[session] = owed_ns % period_of(session);
	return owed_ns / period_of(session);
}

static void count_throttled(struct thread *thread)
{
	struct process *process = thread->process;
	uint64_t ns;

	if (!thread->throttled_ns)
		return;
	ns = MIN(probe_now() - thread->throttled_ns, LONGEST_THROTTLE_NS);
	thread->throttled_ns = 0;
	FOR_EACH_BIT(session, rules_sessions_for(process, &sample_type))
		emit_losses(thread, 1U << session, samples_due(process, session, ns),
			    LTTCTF_LOSS_THROTTLED);
}

void activity_switch_in(struct thread *thread)
{
	enter(thread, RUN_ON);
}

void activity_switch_out(struct thread *thread, bool is_preempted)
{
	count_throttled(thread);
	abandon_span_if_lost(thread);
	count_time(thread);
	enter(thread, is_preempted ? RUN_PREEMPTED : RUN_BLOCKED);
}

void activity_assume(struct thread *thread, enum run_state run)
{
	if (thread->run == RUN_UNKNOWN)
		enter(thread, run);
}

void activity_lose_track(struct thread *thread)
{
	thread->run = RUN_UNKNOWN;
	thread->switches++;
	thread->throttled_ns = 0;
	/* It may run unseen, so the next end that we see is not this span's. */
	thread->off = (struct span){ 0 };
}

void activity_apply_rules(struct thread *thread)
{
	if (is_off(thread))
		emit_begin(thread, &thread->off, &off_begin_type,
			   (uint64_t[]){ thread->run == RUN_PREEMPTED });
}

void activity_sample(struct thread *thread, const struct sample *sample)
{
	struct process *process = thread->process;
	static struct remote_stack stack;
	bool is_unwound = false;

	if (is_off(thread)) {
		abandon_span_if_lost(thread);
		enter(thread, RUN_ON);
	}
	count_time(thread);
	if (!emit_is_wanted(process, &sample_type))
		return;
	FOR_EACH_BIT(session, rules_sessions_for(process, &sample_type)) {
		if (!samples_due(process, session, sample->period_ns))
			continue;
		if (!is_unwound && sample->registers.known)
			remote_unwind(process->space, &sample->registers, sample->stack,
				      sample->stack_size, &stack);
		else if (!is_unwound)
			stack.count = 0;
		is_unwound = true;
		emit_to(thread, 1U << session, &sample_type,
			(uint64_t[]){ period_of(session), sample->is_in_kernel }, &stack);
	}
}

void activity_throttle(struct thread *thread, bool is_throttled)
{
	count_throttled(thread);
	thread->throttled_ns = is_throttled ? probe_now() : 0;
}

/* Nothing tells whose the records were, so each session counts them for one of its threads. */
void activity_records_lost(int32_t cpu, struct thread *last, uint64_t count)
{
	uint32_t told = last && !last->process->is_hidden ? last->process->sessions : 0;

	last_loss_ns = probe_now();
	if (told)
		emit_losses(last, told, count, LTTCTF_LOSS_IN_KERNEL);
	FOR_EACH_PROCESS(process) {
		process->may_have_gap = process->needs_check = true;
		FOR_EACH_THREAD(thread, process) {
			if (thread->run == RUN_ON && thread->cpu == cpu)
				activity_lose_track(thread);
			if (process->is_hidden || !thread->set)
				continue;
			emit_losses(thread, process->sessions & ~told, count,
				    LTTCTF_LOSS_IN_KERNEL);
			told |= process->sessions;
		}
	}
}

static void emit_time(struct thread *thread)
{
	count_time(thread);
	if (thread->time_ns)
		emit(thread, &time_type, &thread->time_ns, NULL);
	thread->time_ns = 0;
}

static void end_thread(struct thread *thread)
{
	count_throttled(thread);
	emit_time(thread);
}

static uint64_t tick(bool is_flush)
{
	static uint64_t due_ns;

	if (is_flush || probe_now() >= due_ns) {
		due_ns = probe_now() + TICK_NS;
		FOR_EACH_PROCESS(process) {
			FOR_EACH_THREAD(thread, process) {
				emit_time(thread);
				emit_if_overdue(thread, &thread->off, &off_begin_type);
			}
		}
	}
	return due_ns - probe_now();
}

const struct source activity_source = {
	.events = (struct event_type *const[]){ &sample_type, &time_type, &off_begin_type,
						&off_end_type, NULL },
	.poll = tick,
	.end = end_thread,
};
