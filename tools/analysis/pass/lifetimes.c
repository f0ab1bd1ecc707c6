#include "tools/analysis/pass/lifetimes.h"

#include "tools/analysis/pass/open-spans.h"

enum milestone lifetimes_classify(const struct event_class *class)
{
	static const struct operation_row rows[] = {
		{ "execve", MILESTONE_EXEC_CALL },
		{ "thread_start", MILESTONE_THREAD_START },
		{ "pthread_exit", MILESTONE_THREAD_EXIT },
		{ "pthread_join pthread_tryjoin_np pthread_timedjoin_np pthread_clockjoin_np thrd_join",
		  MILESTONE_JOIN },
		{ 0 },
	};

	if (strcmp(class->name, "lttctf:module_load") == 0)
		return MILESTONE_MODULE_LOAD;
	if (strcmp(class->name, LTTCTF_EVENT_EXEC) == 0)
		return MILESTONE_EXEC_NOTE;
	return event_class_operation(class, rows);
}

static void start_thread(struct analysis *analysis, const struct event *event)
{
	struct thread *thread = event->thread;
	struct thread **holder =
		map_get(&event->process->thread_handles, event_number(event, FIELD_THREAD));

	/* What is open was left by an earlier thread with this id. */
	thread->has_exited = true;
	open_spans_abandon(analysis, thread, 0, true);
	thread->has_exited = false;
	*holder = thread;
}

/* A cancelled thread says nothing of its end, so whoever joins it must. */
static void join_thread(const struct event *event)
{
	struct map *handles = &event->process->thread_handles;
	struct thread **joined = map_find(handles, event_number(event, FIELD_THREAD));

	if (!joined || event->class->role == SPAN_BEGIN || event_number(event, FIELD_RESULT))
		return;
	(*joined)->join_time = event->time;
	map_remove(handles, joined);
}

void lifetimes_follow(struct analysis *analysis, const struct event *event)
{
	struct process *process = event->process;

	switch (event->class->milestone) {
	case MILESTONE_NONE:
		break;
	case MILESTONE_MODULE_LOAD:
		map_free(&process->functions);
		break;
	/* The note is there whatever was enabled, but may be in an earlier chunk than the call. */
	case MILESTONE_EXEC_NOTE:
		if (event_number(event, FIELD_PID) == process->pid)
			process->has_execed =
				event_number(event, FIELD_STATUS) != LTTCTF_EXEC_FAILED;
		break;
	case MILESTONE_EXEC_CALL:
		process->has_execed = event->class->role == SPAN_BEGIN;
		break;
	case MILESTONE_THREAD_START:
		/* A trace may give the name to a span, which the analyzers have yet to see. */
		if (!event->span)
			start_thread(analysis, event);
		break;
	case MILESTONE_THREAD_EXIT:
		event->thread->has_exited = true;
		break;
	case MILESTONE_JOIN:
		join_thread(event);
		break;
	}
}
