/* Follows threads and processes, and hands their events to the tracks. */
#include "tools/analysis/analyzers/history.h"

#include <sys/param.h>

#include "tools/analysis/analyzers/rare-field.h"
#include "tools/ctf/read/images.h"

enum { ANY = 1, OWN_SPAN, SAMPLE, CPU_TIME, THREAD_START, THREAD_END, EXIT, ATTACH };

static int classify(const struct event_class *class)
{
	static const struct operation_row rows[] = {
		{ "thread_start", THREAD_START },
		{ "thread_return pthread_exit", THREAD_END },
		{ "exit _exit", EXIT },
		{ 0 },
	};

	if (!class->label)
		return ANY;
	if (class->label->call)
		return (class->role && !class->label->is_system_call ? 0 : event_class_operation(class, rows)) ?:
			       FIRST_CALL_OPERATION + history_classify_call(class);
	if (strcmp(class->name, "lttctf:attach") == 0)
		return ATTACH;
	if (*class->group && strcmp(class->name, "cpu:sample") == 0)
		return SAMPLE;
	if (strcmp(class->group, "@cpu") == 0)
		return CPU_TIME;
	return class->role && !class->span.is_outside && !class->span.is_request ? OWN_SPAN : ANY;
}

const struct activity *activity_of(struct histories *histories, struct activity activity)
{
	struct activity *kept = dictionary_get(&histories->activities, &activity, sizeof(activity),
					       sizeof(activity));

	*kept = activity;
	return kept;
}

static void start_history(struct histories *histories, struct history *history,
			  struct process_history *process, int64_t time)
{
	*history = (struct history){ .process = process,
				     .begin = time,
				     .end = INT64_MAX,
				     .summarized_until = INT64_MIN,
				     .searched_until = INT64_MIN };
	*(histories->last ? &histories->last->next : &histories->first) = history;
	histories->last = history;
}

static void start_process(void *state, struct process *process)
{
	struct histories *histories = state;
	struct process_history *own;

	if (process->predecessor) {
		own = process->predecessor->slots[PROCESS_HISTORY];
		history_close_call(&own->main, process->first_time);
		own->main.end = INT64_MAX;
		own->main.own_spans = 0;
		own->main.has_exited = own->main.has_waited_for_work = false;
	} else {
		own = arena_alloc(&histories->analysis->arena, sizeof(*own));
		start_history(histories, &own->main, own, process->first_time);
		own->parent = process->parent ? process->parent->slots[PROCESS_HISTORY] : NULL;
		if (own->parent)
			own->parent->has_children = true;
	}
	own->latest = process;
	process->slots[PROCESS_HISTORY] = own;
}

struct history *history_of(struct histories *histories, struct thread *thread)
{
	struct process_history *process = thread->process->slots[PROCESS_HISTORY];
	struct history *history = thread->slots[THREAD_HISTORY];

	if (history)
		return history;
	if (thread->tid == thread->process->pid && process->latest == thread->process) {
		history = &process->main;
	} else {
		history = arena_alloc(&histories->analysis->arena, sizeof(*history));
		start_history(histories, history, process, thread->process->last_time);
	}
	history->thread = thread;
	return thread->slots[THREAD_HISTORY] = history;
}

struct history *history_of_pid(const struct histories *histories, const struct process *same_host,
			       int64_t pid)
{
	int64_t in_trace = analysis_child_pid(histories->analysis, same_host, pid);
	const struct process *process =
		pid > 0 ? analysis_find_process(histories->analysis, same_host, in_trace) : NULL;
	struct process_history *own = process ? process->slots[PROCESS_HISTORY] : NULL;

	return own && own->main.thread ? &own->main : NULL;
}

int64_t history_last_seen(const struct history *history)
{
	int64_t time = history->thread ? history->thread->last_time : history->begin;

	if (history == &history->process->main)
		return history->end;
	for (int i = TRACK_CALLS; i <= TRACK_STATES; i++) {
		if (history->tracks[i].count)
			time = MAX(time, track_last(&history->tracks[i])->end);
	}
	return MIN(history->end, MAX(time, history->summarized_until));
}

struct history *history_ended_child(const struct history *parent, int64_t begin, int64_t end)
{
	struct track_reader children = track_read(&parent->process->children, end + 1);
	const struct segment *child = children.left ? &children.items[children.left - 1] : NULL;

	return child && child->begin >= begin ? child->other : NULL;
}

static void add_sample(struct histories *histories, struct history *history,
		       const struct event *event)
{
	int64_t period = MAX(0, MIN(rare_number(event, "period_ns", 0), UINT32_MAX));
	bool is_in_kernel = rare_number(event, "in_kernel", 0);
	struct activity sample = { is_in_kernel ? DOING_KERNEL_SAMPLE : DOING_SAMPLE,
				   .stack = event_stack(event) };
	struct track *track = &history->tracks[TRACK_SAMPLES];

	histories->period_ns = period;
	histories->has_kernel_samples |= is_in_kernel;
	histories->added++;
	track->items =
		xgrow(track->items, &track->capacity, track->count + 1, sizeof(*track->items));
	track->items[track->count++] =
		(struct segment){ event->time, event->time + period,
				  .activity = activity_of(histories, sample) };
}

static void on_event(void *state, const struct event *event)
{
	struct histories *histories = state;
	struct history *history = history_of(histories, event->thread);

	history->is_selected |= event->is_counted || !histories->analysis->selection->filter.count;
	switch (event->operation) {
	case ATTACH:
		history->process->attach_time = event->time;
		__attribute__((fallthrough));
	case ANY:
		history->process->has_runtime =
			!ctf_trace_is_from_outside(ctf_primary_trace(event->item->trace));
		histories->has_runtime |= history->process->has_runtime;
		break;
	case OWN_SPAN:
		if (event->span) {
			struct history *owner = history_of(histories, event->span->thread);

			owner->own_spans +=
				event->class->role == SPAN_BEGIN ? 1 : -(owner->own_spans > 0);
		}
		break;
	case SAMPLE:
		add_sample(histories, history, event);
		__attribute__((fallthrough));
	case CPU_TIME:
		histories->has_cpu_events = true;
		break;
	case THREAD_START:
		history->end = INT64_MAX;
		history->has_exited = false;
		*(struct history **)map_get(&history->process->handles,
					    event_number(event, FIELD_THREAD)) = history;
		break;
	case THREAD_END:
		history->end = history == &history->process->main ? history->end : event->time;
		history->has_exited = true;
		break;
	case EXIT:
		history->process->exit_time = event->time;
		break;
	default:
		if (event->is_repeat && event->class->role != SPAN_NONE)
			break;
		history_handle_call(histories, history, event,
				    event->operation - FIRST_CALL_OPERATION);
	}
}

static void on_unfinished(void *state, struct thread *thread, bool is_last)
{
	const struct span_state *span = innermost_span(thread);
	struct history *history = history_of(state, thread);

	if (span->label->call && history->thread == thread)
		history_abandon_call(state, history, is_last);
	else if (classify(span->class) == OWN_SPAN)
		history->own_spans -= history->own_spans > 0;
}

/* A loss is reported at the end of the gap that it left. */
static void on_loss(void *state, struct thread *thread, const struct ctf_item *item)
{
	struct histories *histories = state;
	struct history *history = history_of(histories, thread);
	bool is_outside = ctf_trace_is_from_outside(item->trace);

	if (is_outside) {
		histories->has_lost_samples |= item->loss.discarded || item->loss.packets;
	} else {
		history->whole_since = item->time;
		history->is_in_request = history->expects_reply = false;
	}
	/* Once a thread has been seen from outside, its periods tell of their own gaps. */
	if (!is_outside || !thread_states_of(histories->states, thread))
		track_add(histories, &history->tracks[is_outside ? TRACK_STATES : TRACK_CALLS],
			  (struct segment){ history->begin, item->time,
					    .activity = histories->plain[DOING_LOST] });
}

static void add_turn(void *state, struct lock *lock, struct thread *holder, int64_t begin,
		     int64_t end)
{
	struct histories *histories = state;

	track_add(histories, DICTIONARY_GET(&histories->turns, struct track, KEY(lock)),
		  (struct segment){ begin, end, .other = history_of(histories, holder) });
}

/* Processes end nearly in order. */
static void add_ended_child(struct track *children, struct history *child, int64_t time)
{
	size_t at = children->count++;

	children->items = xgrow(children->items, &children->capacity, children->count,
				sizeof(*children->items));
	for (; at && children->items[at - 1].begin > time; at--)
		children->items[at] = children->items[at - 1];
	children->items[at] = (struct segment){ time, time, .other = child };
}

static void end_process(void *state, struct process *process)
{
	struct histories *histories = state;
	struct process_history *own = process->slots[PROCESS_HISTORY];
	int64_t end = process->end_time;
	bool has_ended = own->exit_time || (process->end && process->end->state == CTF_EXITED &&
					    process->final_time <= histories->analysis->end);
	struct thread **thread;

	/* The daemon learns of an exit later than the process's own last event tells of it. */
	if (has_ended && (own->exit_time || histories->has_states))
		end = process->last_time;
	MAP_FOR_EACH(thread, &process->threads) {
		const struct thread_times *times = thread_states_of(histories->states, *thread);
		struct history *history = history_of(histories, *thread);

		if (history->thread != *thread || (history == &own->main && own->latest != process))
			continue;
		history->end = MIN(history->end, end);
		if (times && times->has_exited && history != &own->main)
			history->end = MIN(history->end, times->until);
		history->has_exited |= has_ended || (times && times->has_exited);
	}
	map_free(&own->handles);
	if (own->parent && own->main.thread && own->latest == process && !process->has_execed)
		add_ended_child(&own->parent->children, &own->main, own->exit_time ?: end);
}

void histories_flush(struct histories *histories, int64_t time)
{
	FOR_EACH_HISTORY(history, histories)
	{
		const struct segment *call = track_last(&history->tracks[TRACK_CALLS]);

		if (!history->thread || history->end != INT64_MAX)
			continue;
		thread_states_flush(histories->states, history->thread, time);
		if (call && call->end == INT64_MAX && call->activity->lock)
			lock_advance(histories->locks, call->activity->lock, time);
	}
}

static void start(void *state)
{
	struct histories *histories = state;

	histories->locks = analysis_add(histories->analysis, &lock_analyzer);
	histories->locks->on_turn = add_turn;
	histories->locks->context = histories;
	histories->targets = analysis_add(histories->analysis, &target_analyzer);
	histories->targets->on_reply = history_handle_reply;
	histories->targets->context = histories;
	histories->states = thread_states_add(histories->analysis);
	thread_states_listen(histories->states, history_handle_period, histories);
	for (int type = 0; type < ACTIVITY_TYPES; type++)
		histories->plain[type] = activity_of(
			histories, (struct activity){ type, .ends_stall = type == DOING_LOST });
}

static void free_histories(void *state)
{
	struct histories *histories = state;

	FOR_EACH_HISTORY(history, histories)
	{
		for (int i = 0; i < TRACKS; i++)
			free(history->tracks[i].items);
		if (history != &history->process->main)
			continue;
		free(history->process->children.items);
		map_free(&history->process->handles);
	}
	FOR_EACH_VALUE(struct track, turns, &histories->turns)
		free(turns->items);
	dictionary_free(&histories->turns);
	dictionary_free(&histories->activities);
	map_free(&histories->channels);
}

struct histories *histories_add(struct analysis *analysis)
{
	static const struct analyzer analyzer = {
		.size = sizeof(struct histories),
		.classify = classify,
		.event = on_event,
		.start = start,
		.unfinished = on_unfinished,
		.loss = on_loss,
		.process_start = start_process,
		.process_end = end_process,
		.free = free_histories,
	};

	return analysis_add(analysis, &analyzer);
}
