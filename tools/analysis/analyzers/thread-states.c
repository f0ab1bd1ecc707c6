#include "tools/analysis/analyzers/thread-states.h"

#include <sys/param.h>

#include "tools/analysis/analyzers/rare-field.h"
#include "tools/ctf/read/images.h"

/* Periods wait for the thread's next poll, but a trace may have no polls. */
#define MAX_PENDING 4096
/* Periods are alike if their lengths are in the same class, each four times as long as the last. */
#define LENGTH_CLASSES 34
/* Up to this much of each switch is put down to the switch itself. */
#define USUAL_DELAY_NS 50000
#define MAX_LONG_DELAYS 256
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

/* It begins where the one before it ends. */
struct segment {
	int64_t end;
	int64_t length;
	enum thread_state state;
	const struct thread_wait *wait;
	bool ends_in_switch; /* to the processor */
	int64_t hidden[STATE_BLOCKED]; /* at its end, and taken out of its length */
};

struct history {
	struct thread_times times;
	bool is_started;
	bool has_switches;
	bool has_polls;
	bool is_starved; /* it did not run at all before its latest poll */
	size_t switches_since_poll;
	int64_t last_event;
	/* Since the end of the last segment, or else since times.until. */
	enum thread_state state;
	const struct thread_wait *wait;
	struct segment *pending;
	size_t count;
	size_t capacity;
	/* What the polls have counted, and no period has taken yet. */
	int64_t owed_running;
	int64_t owed_runnable;
	int64_t ran_since_wait;
	const struct thread_wait *last_seen;
	const struct thread_wait **by_length;
};

struct poll {
	int64_t time;
	int64_t interval;
	int64_t running;
	int64_t runnable;
	int64_t blocks;
	enum polled_state state;
	const struct thread_wait *wait;
};

/* Takes all of the period but its thread and its beginning. */
static void deliver(struct thread_states *states, struct history *history,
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

static int64_t segment_begin(const struct history *history)
{
	return history->count ? history->pending[history->count - 1].end : history->times.until;
}

static void close_segment(struct history *history, int64_t time, bool ends_in_switch)
{
	int64_t begin = segment_begin(history);

	if (time <= begin)
		return;
	history->pending = xgrow(history->pending, &history->capacity, history->count + 1,
				 sizeof(struct segment));
	history->pending[history->count++] =
		(struct segment){ time, time - begin, history->state, history->wait,
				  .ends_in_switch = ends_in_switch };
}

static void hide(struct segment *segment, enum thread_state state, int64_t wanted, int64_t *owed)
{
	int64_t taken = MIN(wanted, segment->length);

	segment->length -= taken;
	segment->hidden[state] += taken;
	*owed -= taken;
}

static bool can_hide(const struct segment *segment, enum thread_state state)
{
	return segment->ends_in_switch && segment->state != state && segment->length;
}

/*
 * Takes what is owed to this state from the ends of other segments. Each switch has a small delay.
 * More than that is a wait for a busy processor, which is likeliest to be in the longest segments.
 */
static void share_out(struct history *history, enum thread_state state, int64_t *owed)
{
	struct segment *end = history->pending + history->count;
	int64_t takers = 0;
	int64_t part;

	for (const struct segment *at = history->pending; at < end; at++) {
		*owed -= at->state == state ? at->length : 0;
		takers += can_hide(at, state);
	}
	if (!takers || *owed <= 0)
		return;
	part = MIN(*owed / takers, USUAL_DELAY_NS);
	for (struct segment *at = history->pending; at < end; at++)
		hide(at, state, can_hide(at, state) ? part : 0, owed);
	for (int round = 0; round < MAX_LONG_DELAYS && *owed >= takers; round++) {
		struct segment *longest = NULL;

		for (struct segment *at = history->pending; at < end; at++) {
			if (can_hide(at, state) && (!longest || at->length > longest->length))
				longest = at;
		}
		if (!longest)
			return;
		hide(longest, state, *owed, owed);
	}
}

static int length_class(int64_t length)
{
	return (63 - __builtin_clzll(length | 1)) / 2 + 1;
}

/* Polls are blind to what a thread does, so the waits that they found stand for those they missed.
 */
static const struct thread_wait *wait_of_similar(const struct history *history, int64_t length)
{
	const struct thread_wait **same;

	if (!history->by_length)
		return NULL;
	same = &history->by_length[length_class(length)];
	return *same ?: same[1] ?: same[-1];
}

/* A very short wait is often over before its stack is read, so a longer one supplies that. */
static void remember_wait(struct thread_states *states, struct history *history,
			  const struct segment *segment)
{
	const struct thread_wait **waits = history->by_length;

	if (!waits)
		history->by_length = waits =
			arena_alloc(&states->analysis->arena, LENGTH_CLASSES * sizeof(void *));
	waits[length_class(segment->length)] = segment->wait;
	for (int i = 0; segment->wait->stack && i < LENGTH_CLASSES; i++) {
		if (waits[i] && !waits[i]->stack && waits[i]->call == segment->wait->call &&
		    waits[i]->target == segment->wait->target)
			waits[i] = segment->wait;
	}
}

static void deliver_pending(struct thread_states *states, struct history *history)
{
	const struct segment *end = history->pending + history->count;

	if (!history->count)
		return;
	/*
	 * A switch is recorded some time after the wake-up, and a little after the kernel has begun
	 * to charge the thread. Its counters include both, but do not say of which switch.
	 */
	share_out(history, STATE_RUNNING, &history->owed_running);
	share_out(history, STATE_RUNNABLE, &history->owed_runnable);
	for (const struct segment *at = history->pending; at < end; at++) {
		if (at->wait)
			remember_wait(states, history, at);
	}
	for (const struct segment *at = history->pending; at < end; at++) {
		const struct thread_wait *wait = at->wait;
		int64_t switch_time = at->end - at->hidden[STATE_RUNNING];

		if (!wait && at->state == STATE_BLOCKED)
			wait = wait_of_similar(history, at->length);
		deliver(states, history,
			(struct thread_period){ .end = switch_time - at->hidden[STATE_RUNNABLE],
						.state = at->state,
						.wait = wait,
						.is_wait_estimated = wait != at->wait });
		deliver(states, history,
			(struct thread_period){ .end = switch_time, .state = STATE_RUNNABLE });
		if (at[0].hidden[STATE_RUNNING] && (at + 1 == end || at[1].state != STATE_RUNNING))
			deliver(states, history,
				(struct thread_period){ .end = at->end, .state = STATE_RUNNING });
	}
	history->count = 0;
}

static void deliver_until(struct thread_states *states, struct history *history, int64_t time)
{
	if (history->has_switches) {
		close_segment(history, time, false);
		deliver_pending(states, history);
		return;
	}
	if (history->state == STATE_RUNNING && time > history->times.until)
		*(history->is_starved ? &history->owed_runnable : &history->owed_running) -=
			time - history->times.until;
	deliver(states, history,
		(struct thread_period){ .end = time,
					.state = history->state == STATE_RUNNING &&
								 history->is_starved ?
							 STATE_RUNNABLE :
							 history->state,
					.wait = history->wait,
					.is_approximate = history->state == STATE_RUNNING });
}

static void enter(struct history *history, enum thread_state state, const struct thread_wait *wait)
{
	history->state = state;
	history->wait = wait;
}

static void handle_switch(struct thread_states *states, struct history *history,
			  const struct event *event)
{
	bool leaves = event->operation == OFF_BEGIN;
	bool was_running = history->state == STATE_RUNNING;

	if (!history->has_switches && was_running && !leaves)
		enter(history, STATE_RUNNABLE, NULL);
	else if (history->has_switches && was_running != leaves)
		enter(history, STATE_UNKNOWN, NULL);
	history->has_switches = true;
	history->switches_since_poll++;
	close_segment(history, event->time, !leaves && history->state != STATE_UNKNOWN);
	if (!leaves)
		enter(history, STATE_RUNNING, NULL);
	else if (rare_number(event, "preempted", 0))
		enter(history, STATE_RUNNABLE, NULL);
	else
		enter(history, STATE_BLOCKED, history->wait);
	if (!history->has_polls)
		history->times.state = history->state;
	if (history->count >= MAX_PENDING)
		deliver_pending(states, history);
}

/* A poll that was too late for its wait stands for the latest that ended. */
static void describe_ended_wait(struct history *history, const struct thread_wait *wait)
{
	for (size_t i = history->count; i--;) {
		if (history->pending[i].state == STATE_BLOCKED) {
			history->pending[i].wait = history->pending[i].wait ?: wait;
			return;
		}
	}
}

static void poll_between_switches(struct thread_states *states, struct history *history,
				  const struct poll *poll)
{
	bool is_blocked = poll->state == POLLED_BLOCKED;
	int64_t open_ns = 0;

	if (history->state == STATE_UNKNOWN) {
		close_segment(history, poll->time, false);
		enter(history, is_blocked ? STATE_BLOCKED : STATE_RUNNING,
		      is_blocked ? poll->wait : NULL);
	} else if (is_blocked && history->state == STATE_BLOCKED) {
		/* A lock that has changed hands is another wait. Any other news is of the same. */
		if (history->wait && history->wait->owner &&
		    history->wait->owner != poll->wait->owner)
			close_segment(history, poll->time, false);
		history->wait = poll->wait;
	} else if (poll->wait) {
		describe_ended_wait(history, poll->wait);
	} else if (poll->state == POLLED_RUNNING && history->state == STATE_BLOCKED &&
		   !history->switches_since_poll && !poll->blocks) {
		close_segment(history, poll->time, false);
		enter(history, STATE_RUNNABLE, NULL);
	}
	/* The counters may already include some of the segment that is open. */
	if (history->state == STATE_RUNNING)
		open_ns = poll->time - segment_begin(history);
	history->owed_running += poll->running - open_ns;
	history->owed_runnable += poll->runnable;
	deliver_pending(states, history);
	history->owed_running += open_ns;
	/* The counters of a blocked thread are up to date, so any difference is an error. */
	if (is_blocked || !poll->interval)
		history->owed_running = history->owed_runnable = 0;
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
	deliver(states, history,
		(struct thread_period){ .end = history->times.until + length,
					.state = state,
					.wait = wait,
					.is_approximate = true,
					.is_wait_estimated = wait });
}

/* Without switches, the counters give the lengths, and the order is the likeliest. */
static void poll_alone(struct thread_states *states, struct history *history,
		       const struct poll *poll)
{
	bool is_blocked = poll->state == POLLED_BLOCKED;
	bool was_blocked = history->state == STATE_BLOCKED;
	int64_t running, runnable, rest, before = 0;

	history->owed_running += poll->running;
	history->owed_runnable += poll->runnable;
	if (history->state == STATE_UNKNOWN)
		deliver_until(states, history, poll->time - poll->interval);
	rest = MAX(0, poll->time - history->times.until);
	rest -= running = take_owed(&history->owed_running, rest);
	rest -= runnable = take_owed(&history->owed_runnable, rest);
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
	enter(history, is_blocked ? STATE_BLOCKED : STATE_RUNNING, is_blocked ? poll->wait : NULL);
}

static void note_latest_wait(struct history *history, const struct poll *poll)
{
	struct thread_times *times = &history->times;

	if (times->state == STATE_BLOCKED)
		times->wait_end = poll->time - poll->interval;
	history->ran_since_wait += poll->running;
	history->last_seen = poll->wait ?: history->last_seen;
	if (poll->state == POLLED_BLOCKED) {
		if (times->wait != poll->wait || poll->running || poll->blocks ||
		    times->state != STATE_BLOCKED)
			times->wait_begin = poll->time;
		times->wait = poll->wait;
		times->wait_end = poll->time;
		history->ran_since_wait = 0;
		times->state = STATE_BLOCKED;
		return;
	}
	if (poll->wait || history->ran_since_wait > EXIT_WORK_NS)
		times->wait = NULL;
	times->state = history->state == STATE_RUNNABLE ? STATE_RUNNABLE : STATE_RUNNING;
}

/* A damaged number must not overflow a sum of times. */
static int64_t count_field(const struct event *event, const char *name)
{
	return (int64_t)MIN((uint64_t)rare_number(event, name, 0), UINT64_C(1) << 52);
}

static struct poll read_poll(struct thread_states *states, const struct event *event)
{
	const struct ctf_value *state = rare_value(event, "state");
	struct poll poll = {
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
			const struct poll *poll)
{
	/* The switches are no longer recorded. One or two may fall on the other side of a poll. */
	if (history->has_switches && !history->switches_since_poll && poll->blocks > 2) {
		deliver_pending(states, history);
		history->owed_running = history->owed_runnable = 0;
		history->has_switches = false;
	}
	(history->has_switches ? poll_between_switches : poll_alone)(states, history, poll);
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
	history->times.is_approximate = true;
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

static void on_event(void *state, const struct event *event)
{
	struct thread_states *states = state;
	const struct selection *selection = states->analysis->selection;
	struct history *history = event->thread->slots[THREAD_STATES];
	struct poll poll = { 0 };

	if (!history) {
		event->thread->slots[THREAD_STATES] = history =
			DICTIONARY_GET(&states->threads, struct history, KEY(event->thread));
		history->times.thread = event->thread;
	}
	history->times.is_selected |=
		event->is_counted || (!selection->patterns.count && !selection->filter.count);
	if (event->operation == CPU_TIME && (history->has_polls || history->has_switches))
		return;
	if (event->operation == POLL)
		poll = read_poll(states, event);
	else if (event->operation == CPU_TIME)
		poll.interval = count_field(event, "time_ns");
	if (!history->is_started || history->times.has_exited)
		start_history(history, event->time - poll.interval);
	if (event->operation == POLL)
		handle_poll(states, history, &poll);
	else if (event->operation == CPU_TIME)
		handle_cpu_time(states, history, event->time, poll.interval);
	else
		handle_switch(states, history, event);
	history->last_event = event->time;
}

static void on_loss(void *state, struct thread *thread, const struct ctf_item *item)
{
	struct history *history = thread->slots[THREAD_STATES];

	if (!history || history->times.has_exited || !ctf_trace_is_from_outside(item->trace))
		return;
	deliver_until(state, history, history->last_event);
	enter(history, STATE_UNKNOWN, NULL);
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
