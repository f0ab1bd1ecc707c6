/* The periods of a thread whose switches are recorded. They are held until its next poll. */
#include "tools/analysis/analyzers/thread-history.h"

#include <sys/param.h>

#include "tools/analysis/analyzers/rare-field.h"

/* Periods wait for the thread's next poll, but a trace may have no polls. */
#define MAX_PENDING 4096
/* Each class of lengths is twice as long as the last, and those this near count as alike. */
#define ALIKE_CLASSES 3
#define LENGTH_CLASSES (64 + 2 * ALIKE_CLASSES)
/* Up to this much of each switch is put down to the switch itself. */
#define USUAL_DELAY_NS 50000
#define MAX_LONG_DELAYS 256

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
	return 63 - __builtin_clzll(length | 1) + ALIKE_CLASSES;
}

/* Polls are blind to what a thread does, so the waits that they found stand for those they missed.
 */
static const struct thread_wait *wait_of_similar(const struct history *history, int64_t length)
{
	const struct thread_wait **same;

	if (!history->by_length)
		return NULL;
	same = &history->by_length[length_class(length)];
	for (int step = 0; step <= ALIKE_CLASSES; step++) {
		if (same[-step] || same[step])
			return same[-step] ?: same[step];
	}
	return NULL;
}

/* A very short wait is often over before its stack is read, so a longer one supplies that. */
static void remember_wait(struct thread_states *states, struct history *history,
			  const struct segment *segment)
{
	const struct thread_wait **waits = history->by_length;

	if (!waits)
		history->by_length = waits =
			arena_alloc(&states->analysis->arena, LENGTH_CLASSES * sizeof(void *));
	if (!segment->is_wait_late || !waits[length_class(segment->length)])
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
		history_deliver(
			states, history,
			(struct thread_period){ .end = switch_time - at->hidden[STATE_RUNNABLE],
						.state = at->state,
						.wait = wait,
						.is_wait_estimated =
							wait != at->wait || at->is_wait_late });
		history_deliver(
			states, history,
			(struct thread_period){ .end = switch_time, .state = STATE_RUNNABLE });
		if (at[0].hidden[STATE_RUNNING] && (at + 1 == end || at[1].state != STATE_RUNNING))
			history_deliver(
				states, history,
				(struct thread_period){ .end = at->end, .state = STATE_RUNNING });
	}
	history->count = 0;
}

void switches_handle_event(struct thread_states *states, struct history *history,
			   const struct event *event)
{
	bool leaves = event->class->role == SPAN_BEGIN;
	bool was_running = history->state == STATE_RUNNING;

	if (!history->has_switches && was_running && !leaves)
		history_enter(history, STATE_RUNNABLE, NULL);
	else if (history->has_switches && was_running != leaves)
		history_enter(history, STATE_UNKNOWN, NULL);
	history->has_switches = true;
	history->switches_since_poll++;
	close_segment(history, event->time, !leaves && history->state != STATE_UNKNOWN);
	if (!leaves)
		history_enter(history, STATE_RUNNING, NULL);
	else if (rare_number(event, "preempted", 0))
		history_enter(history, STATE_RUNNABLE, NULL);
	else
		history_enter(history, STATE_BLOCKED, history->wait);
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
			history->pending[i].is_wait_late = !history->pending[i].wait;
			history->pending[i].wait = history->pending[i].wait ?: wait;
			return;
		}
	}
}

void switches_handle_poll(struct thread_states *states, struct history *history,
			  const struct thread_poll *poll)
{
	bool is_blocked = poll->state == POLLED_BLOCKED;
	int64_t open_ns = 0;

	if (history->state == STATE_UNKNOWN) {
		close_segment(history, poll->time, false);
		history_enter(history, is_blocked ? STATE_BLOCKED : STATE_RUNNING,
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
		history_enter(history, STATE_RUNNABLE, NULL);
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

void switches_deliver_until(struct thread_states *states, struct history *history, int64_t time)
{
	close_segment(history, time, false);
	deliver_pending(states, history);
}
