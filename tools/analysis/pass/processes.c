#include "tools/analysis/pass/processes.h"

#include "tools/analysis/pass/open-spans.h"

static struct source *source_of(struct analysis *analysis, const struct ctf_trace *trace)
{
	const struct ctf_env_entry *id = ctf_metadata_env(trace->metadata, "image_id");

	if (id && id->text)
		return dictionary_get(&analysis->sources, id->text, strlen(id->text),
				      sizeof(struct source));
	return DICTIONARY_GET(&analysis->sources, struct source, 0, trace->index);
}

void origins_start(struct analysis *analysis)
{
	const struct ctf_merge *merge = &analysis->merge;

	analysis->streams = xcalloc(merge->set->stream_count + 1, sizeof(*analysis->streams));
	for (size_t i = 0; i < merge->count; i++) {
		struct stream_state *stream = &analysis->streams[merge->heap[i] - merge->streams];

		stream->source = source_of(analysis, merge->heap[i]->item.trace);
		stream->source->open_streams++;
	}
}

static const char *intern(struct analysis *analysis, struct ctf_text text)
{
	return dictionary_intern(&analysis->texts, text.bytes ? text.bytes : "",
				 text.bytes ? text.length : 0);
}

struct process *analysis_find_process(const struct analysis *analysis, const struct process *beside,
				      int64_t pid)
{
	const uint64_t key[] = { KEY(beside->host), pid };
	struct process **latest = dictionary_find(&analysis->latest_by_pid, key, sizeof(key));

	return latest ? *latest : NULL;
}

static void find_relatives(struct analysis *analysis, struct process *process)
{
	struct process *before = analysis_find_process(analysis, process, process->pid);
	const struct image *image = process->image;

	if (before && before->has_execed && !image->is_forked) {
		process->predecessor = before;
		process->parent = before->parent;
	} else if (image->parent_pid >= 0 && image->parent_pid != process->pid) {
		process->parent = analysis_find_process(analysis, process, image->parent_pid);
	}
	*DICTIONARY_GET(&analysis->latest_by_pid, struct process *, KEY(process->host),
			process->pid) = process;
}

static struct process *start_process(struct analysis *analysis, const struct image *image,
				     const struct ctf_item *item)
{
	size_t index = analysis->processes.count;
	struct process *process = DICTIONARY_GET(&analysis->processes, struct process, index);
	const struct process *first = analysis->processes.values[0];

	*process = (struct process){
		.index = index,
		.pid = item->pid,
		.name = intern(analysis, item->procname),
		.host = intern(analysis, item->hostname),
		.image = image,
		.first_time = item->time,
		.last_time = item->time,
	};
	analysis->has_several_hosts |= process->host != first->host;
	find_relatives(analysis, process);
	for (size_t i = 0; i < analysis->analyzer_count; i++) {
		if (analysis->analyzers[i]->process_start)
			analysis->analyzers[i]->process_start(analysis->states[i], process);
	}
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

struct thread *origins_look_up(struct analysis *analysis, struct stream_state *stream,
			       const struct ctf_item *item)
{
	struct process **process = map_get(&stream->source->processes, item->pid);
	/* Where there are no thread ids, each stream is taken for a thread. */
	uint64_t key = item->tid < 0 ? KEY(stream) : (uint64_t)item->tid;
	struct thread **thread;

	if (!stream->image)
		stream->image = image_of(&analysis->symbols, item->trace);
	if (!*process)
		*process = start_process(analysis, stream->image, item);
	thread = map_get(&(*process)->threads, key);
	if (!*thread)
		*thread =
			arena_copy(&analysis->arena, &(struct thread){ *process, .tid = item->tid },
				   sizeof(**thread));
	/* The journal goes by the main thread's id, but keeps the name that the program began with.
	 */
	if (!(*thread)->name || !image_is_journal(&item->stream->packet.file))
		name_thread(analysis, *thread, item);
	stream->packet_count = item->stream->packet_count;
	return stream->thread = *thread;
}

static void end_process(struct analysis *analysis, struct process *process)
{
	struct thread **thread;

	MAP_FOR_EACH(thread, &process->threads)
		open_spans_abandon(analysis, *thread, 0, true);
	for (size_t i = 0; i < analysis->analyzer_count; i++) {
		if (analysis->analyzers[i]->process_end)
			analysis->analyzers[i]->process_end(analysis->states[i], process);
	}
	MAP_FOR_EACH(thread, &process->threads)
		open_spans_free(*thread);
	map_free(&process->thread_handles);
	map_free(&process->functions);
}

void origins_close_stream(struct analysis *analysis, struct stream_state *stream)
{
	struct source *source = stream->source;
	struct process **process;

	if (--source->open_streams)
		return;
	MAP_FOR_EACH(process, &source->processes)
		end_process(analysis, *process);
	map_free(&source->processes);
}

void origins_free(struct analysis *analysis)
{
	for (size_t i = 0; i < analysis->processes.count; i++)
		map_free(&((struct process *)analysis->processes.values[i])->threads);
	dictionary_free(&analysis->processes);
	dictionary_free(&analysis->latest_by_pid);
	dictionary_free(&analysis->sources);
	free(analysis->streams);
}
