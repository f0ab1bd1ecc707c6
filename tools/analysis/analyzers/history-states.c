/* Turns the periods that were seen from outside into activities. */
#include <sys/param.h>

#include "tools/analysis/analyzers/history.h"

static const struct activity by_kind[WAIT_KINDS] = {
	[WAIT_MUTEX] = { .type = DOING_LOCK },
	[WAIT_RWLOCK] = { .type = DOING_LOCK },
	[WAIT_FUTEX_LOCK] = { .type = DOING_LOCK },
	[WAIT_CONDITION] = { DOING_CONDITION, MAY_BE_IDLE, .ends_stall = true },
	[WAIT_SEMAPHORE] = { DOING_CONDITION, MAY_BE_IDLE, .ends_stall = true },
	[WAIT_FUTEX] = { DOING_CONDITION, MAY_BE_IDLE, .ends_stall = true },
	[WAIT_BARRIER] = { .type = DOING_CONDITION },
	[WAIT_JOIN] = { .type = DOING_JOIN },
	[WAIT_CHILD] = { .type = DOING_CHILD },
	[WAIT_FILE] = { .type = DOING_FILE },
	[WAIT_FILE_LOCK] = { .type = DOING_FILE_LOCK },
	[WAIT_PAGE] = { .type = DOING_PAGE_FAULT },
	[WAIT_PIPE] = { DOING_PIPE, MAY_BE_IDLE, .ends_stall = true, .may_await_child = true },
	[WAIT_TERMINAL] = { DOING_PIPE, IDLE, .ends_stall = true },
	[WAIT_NET] = { .type = DOING_NET },
	[WAIT_ACCEPT] = { DOING_CLIENT, IDLE, .ends_stall = true },
	[WAIT_EVENTS] = { DOING_EVENTS, IDLE, .ends_stall = true, .may_await_child = true },
	[WAIT_SLEEP] = { DOING_SLEEP, .idleness = MAY_BE_IDLE },
	[WAIT_SIGNAL] = { DOING_SIGNAL, MAY_BE_IDLE, .ends_stall = true, .may_await_child = true },
	[WAIT_STOPPED] = { .type = DOING_STOPPED },
};

static bool is_call_with(const struct thread_wait *wait, const char *word)
{
	return wait->call && strstr(wait->call, word);
}

static struct activity activity_of_wait(struct history *history, const struct thread_wait *wait)
{
	struct activity activity = by_kind[wait->kind];
	struct process_history *process = history->process;

	process->is_server |= wait->is_server;
	if (!activity.type)
		activity.type = DOING_BLOCKED;
	if (wait->kind == WAIT_EVENTS && (process->is_server || process->has_sockets))
		activity.type = DOING_NET_EVENTS;
	if (wait->kind == WAIT_NET && thread_wait_is_idle(wait))
		activity = by_kind[WAIT_ACCEPT];
	else if (wait->kind == WAIT_NET && !is_call_with(wait, "send") &&
		 !is_call_with(wait, "write") && !is_call_with(wait, "connect"))
		activity.type = DOING_REPLY;
	if (wait->kind == WAIT_PIPE && is_call_with(wait, "write"))
		activity = (struct activity){ .type = DOING_PIPE };
	activity.call = wait->call ?: wait->kernel_function;
	activity.target = wait->target;
	activity.stack = wait->stack;
	activity.is_anonymous =
		wait->address && wait->target && strncmp(wait->target, "0x", 2) == 0;
	return activity;
}

static struct history *awaited(struct histories *histories, const struct thread_period *period)
{
	const struct thread_wait *wait = period->wait;
	struct thread *owner = thread_wait_owner(period->thread, wait);

	if (owner)
		return history_of(histories, owner);
	if (wait->kind != WAIT_CHILD && wait->kind != WAIT_PIPE && wait->kind != WAIT_FILE_LOCK)
		return NULL;
	return history_of_pid(histories, period->thread->process, wait->owner);
}

/* The shim has seen the requests themselves, unless it came later. */
static bool is_doubtful_reply(const struct thread_period *period, bool has_calls)
{
	const struct thread_wait *wait = period->wait;

	return has_calls && wait->kind == WAIT_NET &&
	       (is_call_with(wait, "poll") || is_call_with(wait, "select")) &&
	       (period->is_wait_estimated || !period->thread->process->is_attached);
}

void history_handle_period(void *state, const struct thread_period *period)
{
	static const enum activity_type types[STATE_COUNT] = {
		[STATE_UNKNOWN] = DOING_LOST,
		[STATE_RUNNING] = DOING_RUNNING,
		[STATE_RUNNABLE] = DOING_RUNNABLE,
		[STATE_BLOCKED] = DOING_BLOCKED,
	};
	struct histories *histories = state;
	struct history *history = history_of(histories, period->thread);
	struct segment segment = { period->begin, period->end,
				   .activity = histories->plain[types[period->state]] };
	bool has_calls = histories->has_calls && history->process->has_runtime;

	/* cpu:time says for how long a thread ran, but not when, and nothing of the rest. */
	if (!thread_states_of(histories->states, period->thread)->has_sched)
		return;
	histories->has_states = true;
	histories->has_running |= period->state == STATE_RUNNING;
	/* The shim's journal dates from the start of the session, before anything was watched. */
	if (!history->has_states && period->thread->process->is_attached) {
		const struct track *calls = &history->tracks[TRACK_CALLS];

		if (history->summarized_until == INT64_MIN)
			history->begin = calls->count ? MIN(calls->items[0].begin, period->begin) :
							period->begin;
	}
	history->has_states = true;
	histories->approximate_ns += period->is_approximate ? period->end - period->begin : 0;
	if (period->state == STATE_BLOCKED && period->wait &&
	    !is_doubtful_reply(period, has_calls)) {
		segment.activity = activity_of(histories, activity_of_wait(history, period->wait));
		segment.other = awaited(histories, period);
		history->has_been_idle |= segment.activity->ends_stall;
		history->has_joined |= period->wait->kind == WAIT_JOIN;
		if (period->is_wait_estimated && !has_calls)
			histories->estimated_ns += period->end - period->begin;
	} else if (period->state == STATE_BLOCKED && !has_calls) {
		/* It may have been a wait for work, and a stall must not join two requests. */
		segment.activity = activity_of(
			histories,
			(struct activity){ DOING_BLOCKED, .ends_stall = history->has_been_idle,
					   .may_await_child = true });
	}
	track_add(histories, &history->tracks[TRACK_STATES], segment);
}
