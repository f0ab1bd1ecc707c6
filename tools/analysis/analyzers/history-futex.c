/* Says what a wait on a futex is for, and who ended it, where no libc call around it does. */
#include <errno.h>
#include <linux/futex.h>

#include "tools/analysis/analyzers/history-calls.h"
#include "tools/analysis/analyzers/rare-field.h"
#include "tools/common/constants.h"

#ifndef FUTEX_LOCK_PI2
#define FUTEX_LOCK_PI2 13
#endif

/* The locks of glibc and of Go wait for this value, which says that there are waiters. */
#define LOCK_IS_CONTENDED 2

/* futex_wait() and futex_waitv() have no operation. */
static int operation_of(const struct event *event)
{
	return (int)rare_number(event, "futex_op", FUTEX_WAIT_BITSET);
}

static uint64_t address_of(const struct event *event)
{
	return rare_number(event, "uaddr", 0);
}

/* The kernel clears a thread's id when the thread ends, and a join waits for that. */
static struct thread *joined_thread(const struct event *event)
{
	int64_t tid = rare_number(event, "val", 0);
	struct thread **thread = tid > 0 && !(operation_of(event) & FUTEX_PRIVATE_FLAG) ?
					 map_find(&event->process->threads, tid) :
					 NULL;

	return thread && *thread != event->thread ? *thread : NULL;
}

static void name_futex(struct histories *histories, const struct event *event,
		       struct activity *activity)
{
	struct lock word = { .image = event->image,
			     .address = address_of(event),
			     .first_time = event->time };

	if (!word.address)
		return;
	activity->target = lock_name(histories->analysis, &word);
	activity->is_anonymous = strncmp(activity->target, "0x", 2) == 0;
}

void futex_describe(struct histories *histories, struct history *history, const struct event *event,
		    struct activity *activity)
{
	int command = operation_of(event) & FUTEX_CMD_MASK;

	if (command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2 ||
	    (command == FUTEX_WAIT && rare_number(event, "val", 0) == LOCK_IS_CONTENDED)) {
		activity->type = DOING_LOCK;
	} else if (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET &&
		   command != FUTEX_WAIT_REQUEUE_PI) {
		return channel_note_write(histories, history, ~address_of(event), event->time);
	} else if (joined_thread(event)) {
		activity->type = DOING_JOIN;
		return;
	} else {
		activity->type = DOING_CONDITION;
		call_idle_unless_busy(history, activity);
	}
	name_futex(histories, event, activity);
}

/* Several threads may hold a lock in turn during one wait, and then none is named. */
static struct history *waker_of(const struct histories *histories, const struct history *waiter,
				const struct event *event, const struct segment *wait,
				int64_t since)
{
	const struct lock word = { .address = address_of(event) };
	struct history *waker = channel_poster(histories, waiter, &word, since);

	if (wait->activity->type == DOING_LOCK &&
	    !channel_only_writer(histories, ~word.address, since))
		return NULL;
	return waker && (waker->process == waiter->process ||
			 !(operation_of(event) & FUTEX_PRIVATE_FLAG)) ?
		       waker :
		       NULL;
}

/* Signals and their handlers cut a wait into pieces, and only the last learns who ended it. */
static void end_wait(const struct histories *histories, struct history *history,
		     const struct event *event, struct segment *wait, bool is_resumed)
{
	int64_t error = event_number(event, FIELD_ERRNO);
	int64_t since = is_resumed ? history->interrupted_since : event->span->begin;
	struct track *calls = &history->tracks[TRACK_CALLS];

	if (error == EINTR || constants_is_restart(error)) {
		history->interrupted_futex = address_of(event);
		history->interrupted_since = since;
		return;
	}
	wait->other = waker_of(histories, history, event, wait, since);
	for (size_t i = calls->count; i-- && calls->items[i].begin >= since;) {
		if (calls->items[i].activity == wait->activity)
			calls->items[i].other = wait->other;
	}
}

void futex_end(struct histories *histories, struct history *history, const struct event *event,
	       struct segment *call)
{
	int64_t error = event_number(event, FIELD_ERRNO);
	struct activity activity = *call->activity;
	/* It may have had no event yet when the wait began. */
	struct thread *joined = activity.type == DOING_CALL ? NULL : joined_thread(event);
	bool is_resumed =
		history->interrupted_futex && history->interrupted_futex == address_of(event);

	history->interrupted_futex = 0;
	if (activity.type == DOING_CALL || error == EAGAIN) {
		activity = (struct activity){ DOING_CALL, .call = activity.call,
					      .stack = activity.stack };
	} else if (joined) {
		activity = (struct activity){ DOING_JOIN, .call = activity.call,
					      .stack = activity.stack };
		call->other = history_of(histories, joined);
		history->has_joined = true;
	} else if (error == ETIMEDOUT && activity.type == DOING_CONDITION) {
		activity.type = DOING_TIMEOUT;
	} else {
		end_wait(histories, history, event, call, is_resumed);
		history->has_waited_for_lock |= activity.type == DOING_LOCK;
	}
	call->activity = activity_of(histories, activity);
}
