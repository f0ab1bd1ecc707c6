#include "tools/analysis/pass/processes.h"

#include "tools/analysis/pass/open-spans.h"

void processes_note_child_pid(struct analysis *analysis, const struct ctf_trace *trace)
{
	const struct ctf_env_entry *own =
		trace->metadata ? ctf_metadata_env(trace->metadata, "namespace_pid") : NULL;
	const struct ctf_env_entry *parent =
		own ? ctf_metadata_env(trace->metadata, "vppid") : NULL;

	if (parent)
		*DICTIONARY_GET(&analysis->child_pids, int64_t, parent->number, own->number) =
			trace->pid;
}

int64_t analysis_child_pid(const struct analysis *analysis, const struct process *parent,
			   int64_t pid)
{
	const int64_t *found = DICTIONARY_FIND(&analysis->child_pids, parent->pid, pid);

	return found ? *found : pid;
}

struct image_state *processes_image_of(struct analysis *analysis, const struct ctf_trace *trace)
{
	return DICTIONARY_GET(&analysis->images, struct image_state, image_number(trace));
}

void processes_start(struct analysis *analysis)
{
	const struct ctf_merge *merge = &analysis->merge;

	ctf_facts_read(&analysis->facts, merge->set);
	ctf_flaws_find(&analysis->flaws, merge->set, &analysis->facts);
	FOR_EACH_VALUE(const struct ctf_recording, recording, &analysis->facts.recordings) {
		if (recording->omission)
			dictionary_get(&analysis->notices, recording->omission,
				       strlen(recording->omission), sizeof(bool));
	}
	for (size_t i = 0; i < merge->set->count; i++)
		processes_note_child_pid(analysis, merge->set->traces[i]);
	analysis->pairer = open_spans_pairer(analysis);
	analysis->streams = xcalloc(merge->set->stream_count + 1, sizeof(*analysis->streams));
	for (size_t i = 0; i < merge->count; i++) {
		struct stream_state *stream = &analysis->streams[merge->heap[i] - merge->streams];

		stream->image_state = processes_image_of(analysis, merge->heap[i]->item.trace);
		stream->image_state->open_count++;
	}
}

static const char *intern(struct analysis *analysis, struct ctf_text text)
{
	return dictionary_intern(&analysis->texts, text.bytes ? text.bytes : "",
				 text.bytes ? text.length : 0);
}

struct process *analysis_find_process(const struct analysis *analysis,
				      const struct process *same_host, int64_t pid)
{
	struct process **latest =
		DICTIONARY_FIND(&analysis->latest_by_pid, KEY(same_host->host), pid);

	return latest ? *latest : NULL;
}

static void link_parent(struct analysis *analysis, struct process *process)
{
	struct process *previous = analysis_find_process(analysis, process, process->pid);
	const struct image *image = process->image;

	if (previous && (previous->has_execed || previous->will_exec) && !image->is_forked) {
		process->predecessor = previous;
		process->parent = previous->parent;
	} else if (image->parent_pid >= 0 && image->parent_pid != process->pid) {
		process->parent = analysis_find_process(analysis, process, image->parent_pid);
	}
	*DICTIONARY_GET(&analysis->latest_by_pid, struct process *, KEY(process->host),
			process->pid) = process;
}

static struct process *start_process(struct analysis *analysis, const struct image *image,
				     const struct ctf_item *item)
{
	const struct ctf_trace *primary = ctf_primary_trace(item->trace);
	size_t index = analysis->processes.count;
	struct process *process = DICTIONARY_GET(&analysis->processes, struct process, index);
	const struct process *first = analysis->processes.values[0];

	*process = (struct process){
		.index = index,
		.pid = item->pid,
		.name = intern(analysis, item->procname),
		.host = intern(analysis, item->hostname),
		.image = image,
		.will_exec = primary->is_replaced,
		.is_attached = ctf_trace_is_attached(primary),
		.first_time = item->time,
		.last_time = item->time,
		.final_time = item->time,
		.end = ctf_facts_end_of(&analysis->facts, item->trace, item->pid),
	};
	/* The shim knows more than the probe, such as whether a fork was a vfork. */
	if (ctf_trace_is_from_outside(item->trace) &&
	    image_of(&analysis->symbols, primary)->command)
		process->image = image_of(&analysis->symbols, primary);
	process->title = process->end ? process->end->title : NULL;
	analysis->has_several_hosts |= process->host != first->host;
	link_parent(analysis, process);
	process->is_attached |=
		process->image->is_forked && process->parent && process->parent->is_attached;
	NOTIFY_ANALYZERS(analysis, process_start, process);
	return process;
}

static void name_thread(struct analysis *analysis, struct thread *thread,
			const struct ctf_item *item)
{
	const struct ctf_value *context = &item->stream->packet.context;
	const struct ctf_value *name = ctf_value_member(context, "thread_name");

	if (name && ctf_is_text(name->type) && ctf_value_text_length(name))
		thread->name = dictionary_intern(&analysis->texts, name->bytes,
						 ctf_value_text_length(name));
	else if (!thread->name)
		thread->name = intern(analysis, item->procname);
}

static void add_thread(struct analysis *analysis, struct stream_state *stream,
		       const struct ctf_item *item)
{
	struct process **process = map_get(&stream->image_state->processes, item->pid);
	struct thread *thread = stream->thread;

	if (!*process)
		*process = start_process(analysis, stream->image, item);
	thread->process = *process;
	thread->tid = item->tid;
	*(struct thread **)map_get(&(*process)->threads,
				   item->tid < 0 ? KEY(thread) : (uint64_t)item->tid) = thread;
}

void processes_find_thread(struct analysis *analysis, struct stream_state *stream,
			   const struct ctf_item *item)
{
	bool is_new_stream = !stream->image;

	stream->thread = (struct thread *)span_stack_of(&analysis->pairer, item);
	stream->packet_count = item->stream->packet_count;
	if (is_new_stream)
		stream->image = image_of(&analysis->symbols, item->trace);
	if (!stream->thread->process)
		add_thread(analysis, stream, item);
	if (is_new_stream && !ctf_trace_is_from_outside(item->trace))
		stream->thread->process->is_attached |= ctf_trace_is_attached(item->trace);
	/* The journal has the main thread's id, but the name that the program started with. */
	if (!stream->thread->name || !image_is_journal(&item->stream->packet.file))
		name_thread(analysis, stream->thread, item);
}

/* Only the daemon knows how long a process ran on after its last event, as one that hangs does. */
static void set_end_times(const struct analysis *analysis, struct process *process)
{
	const struct ctf_process_end *end = process->has_execed ? NULL : process->end;
	int64_t time = end ? end->time : 0;

	if (end && time > end->recording->end)
		time = end->recording->end;
	if (time && time > process->final_time)
		process->final_time = time;
	process->end_time =
		process->final_time < analysis->end ? process->final_time : analysis->end;
}

static void end_process(struct analysis *analysis, struct process *process)
{
	struct thread **thread;

	/* No shim sees the exec of a static program, or the one inside posix_spawn(). */
	process->has_execed |=
		process->will_exec &&
		(!analysis->is_cut_at_end || (process->end && process->end->time <= analysis->end));
	set_end_times(analysis, process);
	if ((thread = map_next(&process->threads, NULL)))
		span_abandon_requests(&analysis->pairer, &(*thread)->open);
	MAP_FOR_EACH(thread, &process->threads) {
		analysis->has_guessed_ends |= (*thread)->open.depth && !thread_has_ended(*thread) &&
					      !process->end && !process->has_execed;
		span_abandon(&analysis->pairer, &(*thread)->open, 0, true);
	}
	NOTIFY_ANALYZERS(analysis, process_end, process);
	MAP_FOR_EACH(thread, &process->threads)
		span_stack_free(&analysis->pairer, &(*thread)->open);
	map_free(&process->thread_handles);
	map_free(&process->functions);
}

void processes_close(struct analysis *analysis, struct image_state *image)
{
	struct process **process;

	if (--image->open_count)
		return;
	MAP_FOR_EACH(process, &image->processes)
		end_process(analysis, *process);
	map_free(&image->processes);
}

void processes_free(struct analysis *analysis)
{
	FOR_EACH_VALUE(struct process, process, &analysis->processes)
		map_free(&process->threads);
	dictionary_free(&analysis->processes);
	dictionary_free(&analysis->notices);
	dictionary_free(&analysis->latest_by_pid);
	dictionary_free(&analysis->child_pids);
	dictionary_free(&analysis->images);
	/* The analyzers are gone, and after an early stop some spans are still open. */
	analysis->pairer.on_abandon = NULL;
	span_pairer_free(&analysis->pairer);
	free(analysis->streams);
	ctf_flaws_free(&analysis->flaws);
	ctf_facts_free(&analysis->facts);
}

enum lifecycle processes_classify(const struct event_class *class)
{
	static const struct operation_row rows[] = {
		{ "execve", LIFECYCLE_EXEC_CALL },
		{ "thread_start", LIFECYCLE_THREAD_START },
		{ "pthread_exit", LIFECYCLE_THREAD_EXIT },
		{ "pthread_join pthread_tryjoin_np pthread_timedjoin_np pthread_clockjoin_np thrd_join",
		  LIFECYCLE_JOIN },
		{ 0 },
	};

	if (strcmp(class->name, "lttctf:module_load") == 0)
		return LIFECYCLE_MODULE_LOAD;
	if (strcmp(class->name, LTTCTF_EVENT_NOTICE) == 0)
		return LIFECYCLE_SHIM_NOTICE;
	if (strcmp(class->name, LTTCTF_EVENT_EXEC) == 0)
		return LIFECYCLE_EXEC_NOTICE;
	if (class->role == SPAN_BEGIN && event_class_is_one_of(class, "_exit"))
		return LIFECYCLE_EXIT_CALL;
	return event_class_operation(class, rows);
}

static void handle_thread_start(struct analysis *analysis, const struct event *event)
{
	struct thread *thread = event->thread;
	struct thread **by_handle =
		map_get(&event->process->thread_handles, event_number(event, FIELD_THREAD));

	/* What is open was left by an earlier thread with this id. */
	thread->has_exited = true;
	span_abandon(&analysis->pairer, &thread->open, 0, true);
	thread->has_exited = false;
	*by_handle = thread;
}

/* A cancelled thread says nothing of its end, so whoever joins it must. */
static void handle_join(const struct event *event)
{
	struct map *handles = &event->process->thread_handles;
	struct thread **joined = map_find(handles, event_number(event, FIELD_THREAD));

	if (!joined || event->class->role == SPAN_BEGIN || event_number(event, FIELD_RESULT))
		return;
	(*joined)->join_time = event->time;
	map_remove(handles, joined);
}

static void handle_notice(struct analysis *analysis, const struct event *event)
{
	char *text =
		xformat("%s %.500s", event->process->name, event_text(event, FIELD_TEXT) ?: "");

	*(bool *)dictionary_get(&analysis->notices, text, strlen(text), sizeof(bool)) =
		ctf_trace_is_from_outside(event->item->trace);
	free(text);
}

void processes_handle_lifecycle(struct analysis *analysis, const struct event *event)
{
	struct process *process = event->process;

	switch (event->class->lifecycle) {
	case LIFECYCLE_NONE:
	case LIFECYCLE_EXIT_CALL:
		break;
	case LIFECYCLE_MODULE_LOAD:
		map_free(&process->functions);
		break;
	case LIFECYCLE_SHIM_NOTICE:
		handle_notice(analysis, event);
		break;
	/* The note is there whatever was enabled, but may be in an earlier chunk than the call. */
	case LIFECYCLE_EXEC_NOTICE:
		if (event_number(event, FIELD_PID) == process->pid)
			process->has_execed =
				event_number(event, FIELD_STATUS) != LTTCTF_EXEC_FAILED;
		break;
	case LIFECYCLE_EXEC_CALL:
		process->has_execed = event->class->role == SPAN_BEGIN;
		break;
	case LIFECYCLE_THREAD_START:
		/* A trace may give the name to a span, which the analyzers have yet to see. */
		if (!event->span)
			handle_thread_start(analysis, event);
		break;
	case LIFECYCLE_THREAD_EXIT:
		event->thread->has_exited = true;
		break;
	case LIFECYCLE_JOIN:
		handle_join(event);
		break;
	}
}
