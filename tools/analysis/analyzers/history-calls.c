/* Keeps the track of libc calls, and finds at the end of each wait who ended it. */
#include "tools/analysis/analyzers/history-calls.h"

#include <errno.h>
#include <sys/param.h>

#include "tools/analysis/analyzers/rare-field.h"

/* A read that returns sooner found its data there. */
#define SHORTEST_WAIT_NS 100000

static struct segment *open_call(struct history *history)
{
	struct segment *last = track_last(&history->tracks[TRACK_CALLS]);

	return last && last->end == INT64_MAX ? last : NULL;
}

void history_close_call(struct history *history, int64_t time)
{
	struct segment *call = open_call(history);

	if (call && time > call->begin)
		call->end = time;
	else if (call)
		history->tracks[TRACK_CALLS].count--;
}

static void open_segment(struct histories *histories, struct history *history,
			 const struct activity *activity, int64_t time)
{
	history_close_call(history, time);
	track_add(histories, &history->tracks[TRACK_CALLS],
		  (struct segment){ time, INT64_MAX, .activity = activity });
}

/* A call may be inside another, as write() is in fclose(), and as a signal handler's are. */
static void resume_outer_call(struct histories *histories, struct history *history, int64_t time)
{
	const struct span_state *first = history->thread->open.spans;
	const struct span_state *outer = innermost_span(history->thread);

	while (outer > first && (outer[-1].head.is_outside || outer[-1].is_repeat))
		outer--;
	if (outer > first && outer[-1].slots[SPAN_ACTIVITY])
		open_segment(histories, history, outer[-1].slots[SPAN_ACTIVITY], time);
}

static struct history *joined_thread(const struct history *history, const struct event *event)
{
	struct history **joined =
		map_find(&history->process->handles, event_number(event, FIELD_THREAD));

	return joined ? *joined : NULL;
}

/* After the signal, a wait for a condition is one for its mutex. */
static void end_lock_call(struct histories *histories, struct history *history,
			  const struct event *event, struct segment *call)
{
	const struct lock_user *user = event->thread->slots[THREAD_LOCKS];
	struct activity activity = *call->activity;
	const struct lock *lock = activity.lock;

	if (event_value(event, FIELD_WAITED) && !event_number(event, FIELD_WAITED)) {
		histories->added -= histories->added > 0;
		return history_close_call(history, INT64_MIN);
	}
	history->has_waited_for_lock |= activity.type == DOING_LOCK;
	if (activity.type != DOING_CONDITION)
		return;
	if (event_number(event, FIELD_ERRNO) == ETIMEDOUT) {
		activity.type = DOING_TIMEOUT;
		call->activity = activity_of(histories, activity);
	} else if (lock->signaller && lock->signal_time >= call->begin) {
		call->other = history_of(histories, lock->signaller);
	} else {
		call->other = channel_poster(histories, history, lock, call->begin);
	}
	if (!user || !user->regained || strcmp(lock->kind, "condition") != 0)
		return;
	history->has_waited_for_lock = true;
	open_segment(
		histories, history,
		activity_of(histories,
			    (struct activity){ DOING_LOCK, .call = activity.call,
					       .is_anonymous = user->regained->is_anonymous,
					       .lock = user->regained, .stack = activity.stack }),
		MAX(call->begin, user->regaining_since));
}

static void end_read(struct histories *histories, struct history *history,
		     const struct event *event, struct segment *call)
{
	const struct description *description =
		descriptors_find(descriptors_of(event), event_number(event, FIELD_FD));
	bool has_data = event_number(event, FIELD_RESULT) > 0;
	struct activity activity = *call->activity;

	if (!description)
		return;
	if (event->time - call->begin >= SHORTEST_WAIT_NS) {
		call->other = channel_only_writer(histories, channel_key(description, false),
						  call->begin);
		if (activity.may_await_child)
			call->other = channel_job(history, call->other);
	} else if (activity.idleness) {
		activity.type = is_socket(description) ? DOING_NET : DOING_FILE;
		activity.target = call_target_name(description->target);
		activity.may_await_child = false;
		activity.ends_stall = activity.idleness == IDLE;
		activity.idleness = NOT_IDLE;
		call->activity = activity_of(histories, activity);
	}
	if (!has_data || !is_socket(description))
		return;
	histories->requests += description->role == ROLE_SERVER;
	history->is_in_request |= description->role == ROLE_SERVER;
	if (description->role == ROLE_SERVER && history->poll_end > history->transfer_time)
		history->client_set = history->last_set;
	if (description->role == ROLE_CLIENT && !history->process->is_server &&
	    history->poll_end > history->transfer_time && history->transfer_time)
		history_add_reply_wait(
			histories, history,
			(struct segment){
				history->transfer_time, event->time,
				.activity = activity_of(
					histories,
					(struct activity){
						DOING_REPLY,
						.target = description->target->id.name }) });
	history->expects_reply = false;
	history->transfer_time = event->time;
}

/* A poll that returns at once shows only that nothing had come by the end of the one before. */
static void end_poll(struct histories *histories, struct history *history,
		     const struct event *event)
{
	int64_t begin = event->span->begin;

	history->quiet_until =
		!history->poll_end || event->time - begin > begin - history->poll_end ?
			event->time :
			history->poll_end;
	history->poll_end = event->time;
	histories->requests += event_number(event, FIELD_RESULT) > 0;
}

static struct history *reaped_child(struct histories *histories, const struct event *event)
{
	int64_t pid = rare_number(event, "si_pid", event_number(event, FIELD_RESULT));
	struct history *child = history_of_pid(histories, event->process, pid);

	/* The daemon may have noticed the end only later. */
	if (child && child->end != INT64_MAX)
		child->end = MIN(child->end, event->time);
	return child;
}

static void end_call(struct histories *histories, struct history *history,
		     const struct event *event, int operation, struct segment *call)
{
	if (operation == CALL_LOCK && call->activity->lock) {
		end_lock_call(histories, history, event, call);
	} else if (operation == CALL_FUTEX) {
		futex_end(histories, history, event, call);
	} else if (operation == CALL_READ) {
		end_read(histories, history, event, call);
	} else if (operation == CALL_POLL || operation == CALL_EPOLL) {
		end_poll(histories, history, event);
	} else if (operation == CALL_WAIT) {
		call->other = reaped_child(histories, event);
	} else if (operation == CALL_JOIN) {
		call->other = joined_thread(history, event);
		history->has_joined = true;
		if (call->other && !event_number(event, FIELD_RESULT))
			call->other->end = MIN(call->other->end, event->time);
	}
	call = open_call(history);
	if (call && call->activity->ends_stall) {
		history->has_waited_for_work = true;
		history->sleeps = 0;
	}
}

/* A chunk or a snapshot may start inside a call. Its end says little of what it waited for. */
static void add_first_call(struct histories *histories, struct history *history,
			   const struct event *event, int operation)
{
	struct activity activity = { DOING_CALL, .call = event->label->call };

	if (history->tracks[TRACK_CALLS].count || history->summarized_until != INT64_MIN)
		return;
	if (operation == CALL_POLL || operation == CALL_EPOLL || operation == CALL_ACCEPT)
		activity =
			(struct activity){ DOING_EVENTS, IDLE, true, true, .call = activity.call };
	else if (operation == CALL_SLEEP || operation == CALL_AWAIT_SIGNAL ||
		 operation == CALL_FUTEX || operation == CALL_QUEUE ||
		 (operation == CALL_LOCK && !event_value(event, FIELD_WAITED)))
		activity.idleness = MAY_BE_IDLE;
	if (history != &history->process->main)
		history->begin = MIN(history->begin, event->process->first_time);
	track_add(histories, &history->tracks[TRACK_CALLS],
		  (struct segment){ history->begin, event->time,
				    .activity = activity_of(histories, activity) });
}

void history_handle_call(struct histories *histories, struct history *history,
			 const struct event *event, int operation)
{
	struct segment *call = open_call(history);
	const struct activity *activity;

	histories->has_calls = true;
	history->process->first_call_time = history->process->first_call_time ?: event->time;
	history->process->is_server |= operation == CALL_LISTEN;
	history->process->has_sockets |= operation == CALL_LISTEN;
	if (operation == CALL_POST)
		channel_note_write(histories, history, ~event_number(event, FIELD_LOCK),
				   event->time);
	if (!event->span && event->class->role == SPAN_END)
		add_first_call(histories, history, event, operation);
	if (!event->span || history->thread != event->thread)
		return;
	if (event->class->role == SPAN_BEGIN) {
		activity =
			activity_of(histories, call_describe(histories, history, event, operation));
		history->is_in_request &= activity->idleness != IDLE;
		event->span->slots[SPAN_ACTIVITY] = (void *)activity;
		return open_segment(histories, history, activity, event->time);
	}
	if (call)
		end_call(histories, history, event, operation, call);
	history_close_call(history, event->time);
	resume_outer_call(histories, history, event->time);
}

void history_abandon_call(struct histories *histories, struct history *history, bool is_last)
{
	struct thread *thread = history->thread;
	struct span_state *span = innermost_span(thread);
	const struct event begin = { &(struct ctf_item){ .fields = span->fields },
				     .class = span->class };
	struct segment *call = open_call(history);

	if (!call || call->activity != span->slots[SPAN_ACTIVITY] ||
	    (is_last && span_is_exec(span)))
		return;
	if (call->activity->type == DOING_JOIN)
		call->other = joined_thread(history, &begin);
	else if (call->activity->type == DOING_CHILD)
		call->other =
			history_of_pid(histories, thread->process, event_number(&begin, FIELD_PID));
	history_close_call(history, is_last ? thread_end_time(thread) : thread->last_time);
}
