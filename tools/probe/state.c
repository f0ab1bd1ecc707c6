/*
 * Decides which threads to look at, and when. A look at a random moment finds a thread in each of
 * its waits as often as that wait's share of the time, so many short waits show as one long one
 * does. A thread that has not run is not looked at again.
 */
#include "tools/probe/state.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tools/probe/clock.h"
#include "tools/probe/emit.h"
#include "tools/probe/output.h"
#include "tools/probe/perf.h"
#include "tools/probe/rules.h"
#include "tools/probe/state-look.h"
#include "tools/remote/memory.h"

/* A short run needs close polls, and a long one has enough without. */
#define SHORTEST_PAUSE_NS LTTCTF_NS_PER_MS
#define LONGEST_PAUSE_NS (5 * LTTCTF_NS_PER_MS)
#define QUIET_PAUSE_NS (10 * LTTCTF_NS_PER_MS)
#define PAUSES_PER_AGE 2000

/* Each of these takes at most one part in so many of a processor. */
#define ACTIVE_DIVISOR 30
#define RESTING_DIVISOR 100
#define SEARCH_DIVISOR 50
#define SEARCH_BURST_NS (50 * LTTCTF_NS_PER_MS)

/* A thread that has not run for this long is checked less often, if there are many. */
#define RESTING_NS LTTCTF_NS_PER_SECOND
/* While the switches show a thread running, a look would only bring its counters up to date. */
#define RUNNING_PAUSE_NS (20 * LTTCTF_NS_PER_MS)

static uint64_t elsewhere_ns; /* of our processor time, which went to the other sources */
static uint64_t last_active_ns; /* of any thread */
static uint64_t search_began_ns;
static uint64_t search_paid_ns; /* when the searches so far will have been made up for */
static size_t kept_descriptors;

static uint64_t own_time_ns(void)
{
	return lttctf_clock_ns(CLOCK_THREAD_CPUTIME_ID) - elsewhere_ns;
}

bool search_begin(struct wait *wait)
{
	search_paid_ns = MAX(search_paid_ns, probe_now());
	if (search_paid_ns - probe_now() >
	    (wait->is_thorough ? 4 : 1) * SEARCH_BURST_NS * SEARCH_DIVISOR) {
		wait->is_incomplete = true;
		return false;
	}
	search_began_ns = own_time_ns();
	return true;
}

void search_end(void)
{
	uint64_t spent_ns = own_time_ns() - search_began_ns;

	search_paid_ns += spent_ns * SEARCH_DIVISOR;
	elsewhere_ns += spent_ns;
}

/* A reader may have no earlier event when this has changed. */
static uint64_t stamp_of(const struct process *process)
{
	return rules_control()->header.generation ^ (uint64_t)output_rotations() << 8 ^
	       rules_sessions_for(process, &state_type);
}

static void keep_schedstat_open(const struct thread *thread, struct polled *polled)
{
	static struct rlimit limit;

	if (!limit.rlim_cur)
		getrlimit(RLIMIT_NOFILE, &limit);
	if (polled->schedstat_fd >= 0 || kept_descriptors >= limit.rlim_cur / 2)
		return;
	polled->schedstat_fd = MAX(task_open(thread->tid, "schedstat"), -1);
	kept_descriptors += polled->schedstat_fd >= 0;
}

static bool has_run(const struct thread *thread, struct polled *polled)
{
	struct task_counters counters;

	if (!polled->is_blocked)
		return true;
	if (thread->run != RUN_UNKNOWN)
		return thread->switches != polled->switches;
	keep_schedstat_open(thread, polled);
	return !polled->counters.slices ||
	       !task_read_counters(thread->tid, polled->schedstat_fd, &counters) ||
	       counters.slices != polled->counters.slices ||
	       counters.running_ns != polled->counters.running_ns;
}

static bool has_other_owner(const struct thread *thread, const struct polled *polled)
{
	uint32_t value = polled->owner_word.value;

	if (!polled->owner_word.address)
		return false;
	remote_read(thread->tid, polled->owner_word.address, &value, sizeof(value));
	return value != polled->owner_word.value ||
	       (polled->owner && !thread_find(polled->owner) &&
		!task_read_living(polled->owner, &(struct task){ 0 }));
}

/* Most of the time, being woken is followed at once by running, which changes the counters. */
static bool is_woken(const struct thread *thread)
{
	struct system_call call;

	return task_read_syscall(thread->tid, &call) == -EAGAIN;
}

enum round { ACTIVE_ROUND, RESTING_ROUND, FLUSH_ROUND };

/* What one round over the threads knows and finds. */
struct sweep {
	enum round round;
	uint64_t stamp;
	uint64_t now_ns;
	uint64_t spent_ns; /* of our processor time */
	bool has_resting;
};

static bool needs_look(struct sweep *sweep, const struct thread *thread, struct polled *polled)
{
	bool is_resting = thread->run == RUN_UNKNOWN && polled->is_blocked &&
			  sweep->now_ns > polled->active_ns + RESTING_NS;
	bool can_change_asleep = polled->owner_word.address || polled->is_incomplete;

	sweep->has_resting |= is_resting || can_change_asleep;
	if (polled->stamp != sweep->stamp)
		return true;
	if (sweep->round == ACTIVE_ROUND && is_resting)
		return false;
	if (sweep->round == RESTING_ROUND && !is_resting && !can_change_asleep)
		return false;
	if (has_run(thread, polled)) {
		last_active_ns = polled->active_ns = sweep->now_ns;
		return sweep->round == FLUSH_ROUND || thread->run == RUN_UNKNOWN ||
		       thread->run == RUN_BLOCKED || polled->is_blocked ||
		       sweep->now_ns >= polled->polled_ns + RUNNING_PAUSE_NS;
	}
	if (sweep->round == ACTIVE_ROUND && can_change_asleep)
		return false;
	if (polled->is_incomplete || has_other_owner(thread, polled) ||
	    (sweep->round == FLUSH_ROUND && is_woken(thread)))
		return true;
	polled->polled_ns = MAX(polled->polled_ns, sweep->now_ns);
	return false;
}

static void look(struct thread *thread, bool is_thorough)
{
	struct polled *polled = polled_of(thread);
	bool is_first = polled->stamp != stamp_of(thread->process);
	uint64_t began_ns = is_first ? own_time_ns() : 0;

	polled->stamp = stamp_of(thread->process);
	polled->is_incomplete &= !is_first;
	elsewhere_ns += look_at(thread, is_thorough);
	/* There is one for each thread, and paying for them would leave the start unobserved. */
	if (is_first) {
		elsewhere_ns += own_time_ns() - began_ns;
		last_active_ns = probe_now();
	}
}

static struct sweep poll_threads(enum round round)
{
	struct sweep sweep = { round, .now_ns = probe_now(), .spent_ns = own_time_ns() };

	FOR_EACH_PROCESS(process) {
		if (!emit_is_wanted(process, &state_type))
			continue;
		sweep.stamp = stamp_of(process);
		FOR_EACH_THREAD(thread, process) {
			struct polled *polled = polled_of(thread);

			if (!polled->has_exited && needs_look(&sweep, thread, polled))
				look(thread, round == FLUSH_ROUND);
		}
	}
	sweep.spent_ns = own_time_ns() - sweep.spent_ns;
	return sweep;
}

/*
 * Threads are seen one after another, so only a second look shows that some wait for each other
 * at one time. Any one event tells readers how long the rest of the process was observed.
 */
static void confirm_waits(void)
{
	FOR_EACH_PROCESS(process) {
		bool has_event = false;

		if (!emit_is_wanted(process, &state_type))
			continue;
		FOR_EACH_THREAD(thread, process) {
			const struct polled *polled = polled_of(thread);

			if (polled->has_exited ||
			    (has_event && !polled->owner && !polled->owner_word.address))
				continue;
			look(thread, true);
			has_event = true;
		}
	}
}

static void forget_thread(struct thread *thread)
{
	struct polled *polled = thread->state;

	if (polled && polled->schedstat_fd >= 0) {
		close(polled->schedstat_fd);
		kept_descriptors--;
	}
	free(polled);
	thread->state = NULL;
}

/* A process starts afresh if it is wanted again. Returns whether any is wanted now. */
static bool forget_unwanted(void)
{
	bool is_any_wanted = false;

	FOR_EACH_PROCESS(process) {
		if (emit_is_wanted(process, &state_type)) {
			is_any_wanted = true;
			continue;
		}
		FOR_EACH_THREAD(thread, process)
			forget_thread(thread);
	}
	return is_any_wanted;
}

static uint64_t usual_pause_ns(void)
{
	uint64_t start_ns = probe_now();

	if (probe_now() > last_active_ns + RESTING_NS)
		return QUIET_PAUSE_NS;
	FOR_EACH_PROCESS(process) {
		if (emit_is_wanted(process, &state_type))
			start_ns = MIN(start_ns, process->start_ns);
	}
	return MIN(SHORTEST_PAUSE_NS + (probe_now() - start_ns) / PAUSES_PER_AGE, LONGEST_PAUSE_NS);
}

static uint64_t poll_states(bool is_flush)
{
	static uint64_t active_due_ns, resting_due_ns;
	struct sweep sweep;
	uint64_t pause_ns;

	if (!forget_unwanted())
		return UINT64_MAX;
	if (is_flush) {
		poll_threads(FLUSH_ROUND);
		confirm_waits();
		active_due_ns = 0;
		return 0;
	}
	if (probe_now() < active_due_ns)
		return active_due_ns - probe_now();
	sweep = poll_threads(ACTIVE_ROUND);
	pause_ns =
		sweep.spent_ns * (last_active_ns < sweep.now_ns ? RESTING_DIVISOR : ACTIVE_DIVISOR);
	if (sweep.has_resting && probe_now() >= resting_due_ns) {
		sweep = poll_threads(RESTING_ROUND);
		resting_due_ns = probe_now() + sweep.spent_ns * RESTING_DIVISOR;
	}
	pause_ns = MAX(pause_ns, usual_pause_ns());
	/* A steady beat could keep step with the program's own. */
	pause_ns = pause_ns / 2 + pause_ns / 1024 * (random() % 1024);
	active_due_ns = probe_now() + pause_ns;
	return pause_ns;
}

static void end_thread(struct thread *thread)
{
	if (emit_is_wanted(thread->process, &state_type))
		look_last(thread);
}

const struct source state_source = {
	.events = (struct event_type *const[]){ &state_type, NULL },
	.poll = poll_states,
	.end = end_thread,
	.forget = forget_thread,
};
