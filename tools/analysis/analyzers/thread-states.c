#include "tools/analysis/analyzers/thread-states.h"

#include <sys/param.h>

#include "tools/analysis/analyzers/rare-field.h"
#include "tools/analysis/analyzers/thread-history.h"
#include "tools/ctf/read/images.h"

/* The counters of a running thread lag by a tick of the kernel, which is at most this. */
#define MAX_TICK_NS 10000000
/* A change that is older than this would have been seen by a poll. */
#define MAX_POLL_NS 1000000000
/* A thread that is killed runs for less than this after its last wait. */
#define EXIT_WORK_NS 5000000

enum { OFF_BEGIN = 1, OFF_END, POLL, CPU_TIME };

struct listening {
	struct listening *next;
	thread_listener *listener;
	void *context;
};

void history_deliver(struct thread_states *states, struct history *history,
		     struct thread_period period)
{
	struct thread_times *times = &history->times;

	if (period.end <= times->until)
		return;
	period.thread = times->thread;
	period.begin = MAX(times->until, states->analysis->begin);
	times->until = period.end;
	period.end = MIN(period.end, states->analysis->end);
	if (period.end <= period.begin)
		return;
	times->ns[period.state] += period.end - period.begin;
	for (const struct listening *at = states->listeners; at; at = at->next)
		at->listener(at->context, &period);
}

static void deliver_until(struct thread_states *states, struct history *history, int64_t time)
{
	if (history->has_switches) {
		switches_deliver_until(states, history, time);
		return;
	}
	if (history->state == STATE_RUNNING && time > history->times.until)
		*(history->is_starved ? &history->owed_runnable : &history->owed_running) -=
			time - history->times.until;
	history_deliver(states, history,
			(struct thread_period){
				.end = time,
				.state = history->state == STATE_RUNNING && history->is_starved ?
						 STATE_RUNNABLE :
						 history->state,
				.wait = history->wait,
				.is_approximate = history->state == STATE_RUNNING });
}

/* Returns how much of `room` it took. */
static int64_t take_owed(int64_t *owed, int64_t room)
{
	int64_t taken = MAX(0, MIN(*owed, room));

	*owed -= taken;
	return taken;
}

static void deliver_counted(struct thread_states *states, struct history *history,
			    enum thread_state state, int64_t length, const struct thread_wait *wait)
{
	history_deliver(states, history,
			(struct thread_period){ .end = history->times.until + length,
						.state = state,
						.wait = wait,
						.is_approximate = true,
						.is_wait_estimated = wait });
}

/* Without switches, the counters give the lengths, and the order is the likeliest. */
static void poll_alone(struct thread_states *states, struct history *history,
		       const struct thread_poll *poll)
{
	bool is_blocked = poll->state == POLLED_BLOCKED;
	bool was_blocked;
	int64_t running, runnable, rest, before = 0;

	history->owed_running += poll->running;
	history->owed_runnable += poll->runnable;
	if (history->state == STATE_UNKNOWN) {
		deliver_until(states, history, poll->time - poll->interval);
		/* It has not stirred since the last poll, which may be in an earlier chunk. */
		if (is_blocked && !poll->blocks && !poll->running && !poll->runnable)
			history_enter(history, STATE_BLOCKED, poll->wait);
	}
	was_blocked = history->state == STATE_BLOCKED;
	rest = MAX(0, poll->time - history->times.until);
	rest -= running = take_owed(&history->owed_running, rest);
	rest -= runnable = take_owed(&history->owed_runnable, rest);
	/* A thread that never left the processor lacks no switch, and none is recorded of an exit.
	 */
	if (poll->state != POLLED_EXITED)
		history->times.is_approximate |=
			poll->blocks || poll->runnable || (was_blocked && poll->running);
	if (was_blocked) {
		int64_t seen = running || runnable ? poll->time - poll->interval : poll->time;

		before = MAX(0, MIN(rest, seen - history->times.until));
		deliver_until(states, history, history->times.until + before);
		rest -= before;
		before = !poll->blocks ? rest : poll->wait ? rest / 2 : rest;
		deliver_counted(states, history, STATE_BLOCKED, before, history->wait);
	} else if (!poll->blocks && !poll->wait) {
		/* It never blocked, so the counters lag, or a hypervisor took the processor. */
		runnable += running ? MAX(0, rest - poll->interval - MAX_TICK_NS) : 0;
		rest = 0;
	}
	deliver_counted(states, history, STATE_RUNNABLE, runnable, NULL);
	deliver_counted(states, history, STATE_RUNNING, running, NULL);
	deliver_counted(states, history, STATE_BLOCKED, rest - before,
			poll->wait ?: history->last_seen);
	history->is_starved = poll->state != POLLED_EXITED && !poll->running && !was_blocked &&
			      poll->interval > MAX_TICK_NS;
	history_enter(history, is_blocked ? STATE_BLOCKED : STATE_RUNNING,
		      is_blocked ? poll->wait : NULL);
}

static void note_latest_wait(struct history *history, const struct thread_poll *poll)
{
	struct thread_times *times = &history->times;

	if (times->state == STATE_BLOCKED)
		times->wait_end = poll->time - poll->interval;
	history->ran_since_wait += poll->running;
	history->last_seen = poll->wait ?: history->last_seen;
	if (poll->wait) {
		if (times->wait != poll->wait || poll->running || poll->blocks ||
		    times->state != STATE_BLOCKED)
			times->wait_begin = poll->time;
		times->wait = poll->wait;
		times->wait_end = poll->time;
		history->ran_since_wait = 0;
		times->state = STATE_BLOCKED;
		return;
	}
	if (history->ran_since_wait > EXIT_WORK_NS)
		times->wait = NULL;
	times->state = history->state == STATE_RUNNABLE ? STATE_RUNNABLE : STATE_RUNNING;
}

/* A damaged number must not overflow a sum of times. */
static int64_t count_field(const struct event *event, const char *name)
{
	return (int64_t)MIN((uint64_t)rare_number(event, name, 0), UINT64_C(1) << 52);
}

static struct thread_poll read_poll(struct thread_states *states, const struct event *event)
{
	const struct ctf_value *state = rare_value(event, "state");
	struct thread_poll poll = {
		.time = event->time,
		.interval = count_field(event, "interval_ns"),
		.running = count_field(event, "running_ns"),
		.runnable = count_field(event, "runnable_ns"),
		.blocks = count_field(event, "blocks"),
		.state = state && state->type->kind == CTF_ENUM && state->bits <= POLLED_EXITED ?
				 state->bits :
				 POLLED_RUNNING,
	};

	if (poll.state == POLLED_BLOCKED || poll.state == POLLED_WOKEN)
		poll.wait = thread_wait_of(states, event, poll.state == POLLED_WOKEN);
	return poll;
}

static void handle_poll(struct thread_states *states, struct history *history,
			const struct thread_poll *poll)
{
	/* The switches are no longer recorded. One or two may fall on the other side of a poll. */
	if (history->has_switches && !history->switches_since_poll && poll->blocks > 2) {
		switches_deliver_until(states, history, history->times.until);
		history->owed_running = history->owed_runnable = 0;
		history->has_switches = false;
	}
	if (history->has_switches)
		switches_handle_poll(states, history, poll);
	else
		poll_alone(states, history, poll);
	note_latest_wait(history, poll);
	history->has_polls = true;
	history->switches_since_poll = 0;
	if (poll->state == POLLED_EXITED) {
		deliver_until(states, history, poll->time);
		history->times.has_exited = true;
	}
}

/* Alone, it says how long the thread ran, and nothing of the rest. */
static void handle_cpu_time(struct thread_states *states, struct history *history, int64_t time,
			    int64_t running)
{
	history_enter(history, STATE_UNKNOWN, NULL);
	if (time - running - history->times.until > CLOCK_ERROR_NS)
		deliver_until(states, history, time - running);
	deliver_counted(states, history, STATE_RUNNING, time - history->times.until, NULL);
}

/* An id that is used again starts afresh, but for the sums. */
static void start_history(struct history *history, int64_t time)
{
	struct thread_times *times = &history->times;

	free(history->pending);
	*history = (struct history){ .times = *times, .is_started = true };
	times->until = MAX(time, times->until);
	times->state = STATE_UNKNOWN;
	times->wait = NULL;
	times->has_exited = false;
}

/* The thread that called exec has been running since the last event of its earlier image. */
static void start_image(struct history *history, int64_t time)
{
	const struct thread *thread = history->times.thread;
	const struct process *earlier = thread->process->predecessor;
	struct thread **same = earlier ? map_find(&earlier->threads, thread->tid) : NULL;
	const struct history *before = same ? (*same)->slots[THREAD_STATES] : NULL;
	bool goes_on = before && before->times.has_exited;

	start_history(history, goes_on ? before->times.until : time);
	if (goes_on)
		history_enter(history, STATE_RUNNING, NULL);
}

static void on_event(void *state, const struct event *event)
{
	struct thread_states *states = state;
	const struct selection *selection = states->analysis->selection;
	struct history *history = event->thread->slots[THREAD_STATES];
	struct thread_poll poll = { 0 };

	if (!history) {
		event->thread->slots[THREAD_STATES] = history =
			DICTIONARY_GET(&states->threads, struct history, KEY(event->thread));
		history->times.thread = event->thread;
	}
	history->times.is_selected |=
		event->is_counted || (!selection->patterns.count && !selection->filter.count);
	if (event->operation == CPU_TIME && (history->has_polls || history->has_switches))
		return;
	history->times.has_sched |= event->operation != CPU_TIME;
	if (event->operation == POLL)
		poll = read_poll(states, event);
	else if (event->operation == CPU_TIME)
		poll.interval = count_field(event, "time_ns");
	if (!history->is_started)
		start_image(history, event->time - poll.interval);
	else if (history->times.has_exited)
		start_history(history, event->time - poll.interval);
	else if (!history->has_polls && !history->has_switches)
		history_enter(history, STATE_RUNNING, NULL); /* since its cpu:time */
	if (event->operation == POLL)
		handle_poll(states, history, &poll);
	else if (event->operation == CPU_TIME)
		handle_cpu_time(states, history, event->time, poll.interval);
	else
		switches_handle_event(states, history, event);
	history->last_event = event->time;
}

static void on_loss(void *state, struct thread *thread, const struct ctf_item *item)
{
	struct history *history = thread->slots[THREAD_STATES];

	if (!history || history->times.has_exited || !ctf_trace_is_from_outside(item->trace))
		return;
	deliver_until(state, history, history->last_event);
	history_enter(history, STATE_UNKNOWN, NULL);
	history->owed_running = history->owed_runnable = 0;
	history->times.state = STATE_UNKNOWN;
	history->times.wait = NULL;
}

static void end_process(void *state, struct process *process)
{
	struct thread **thread;

	MAP_FOR_EACH(thread, &process->threads) {
		struct history *history = (*thread)->slots[THREAD_STATES];
		/* Only a poll says that a thread has exited. */
		bool may_have_exited;

		if (!history || history->times.has_exited)
			continue;
		may_have_exited = !history->has_polls && history->state != STATE_BLOCKED &&
				  history->state != STATE_RUNNABLE;
		deliver_until(state, history,
			      may_have_exited ? (*thread)->last_time : process->end_time);
		if (history->times.state == STATE_BLOCKED)
			history->times.wait_end =
				MAX(history->times.wait_end, history->times.until - MAX_POLL_NS);
	}
}

static int classify(const struct event_class *class)
{
	static const char *const names[] = { [OFF_BEGIN] = "sched:off_begin",
					     [OFF_END] = "sched:off_end",
					     [POLL] = "sched:state",
					     [CPU_TIME] = "cpu:time" };

	/* A program's own tracepoint may have one of these names, but it has no group. */
	for (int i = OFF_BEGIN; *class->group && i <= CPU_TIME; i++) {
		if (strcmp(class->name, names[i]) == 0)
			return i;
	}
	return 0;
}

bool event_class_is_thread_state(const struct event_class *class)
{
	return classify(class);
}

static void free_states(void *state)
{
	struct thread_states *states = state;

	FOR_EACH_VALUE(struct history, history, &states->threads)
		free(history->pending);
	dictionary_free(&states->threads);
	dictionary_free(&states->waits);
	dictionary_free(&states->stacks);
	dictionary_free(&states->mutexes);
}

struct thread_states *thread_states_add(struct analysis *analysis)
{
	static const struct analyzer analyzer = {
		.size = sizeof(struct thread_states),
		.classify = classify,
		.event = on_event,
		.loss = on_loss,
		.process_end = end_process,
		.free = free_states,
	};

	return analysis_add(analysis, &analyzer);
}

void thread_states_listen(struct thread_states *states, thread_listener *listener, void *context)
{
	struct listening listening = { states->listeners, listener, context };

	states->listeners = arena_copy(&states->analysis->arena, &listening, sizeof(listening));
}

void thread_states_flush(struct thread_states *states, struct thread *thread, int64_t time)
{
	struct history *history = thread->slots[THREAD_STATES];

	if (history && !history->times.has_exited)
		deliver_until(states, history, time);
}
