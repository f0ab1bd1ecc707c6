#include "tools/analysis/pass/analysis.h"

#include <assert.h>

#include "liblttctf/shared/syscalls/table.h"
#include "tools/analysis/pass/lttng.h"
#include "tools/analysis/pass/open-spans.h"
#include "tools/analysis/pass/system-calls.h"
#include "tools/ctf/read/parts.h"
#include "tools/filter/look-ahead.h"
#include "tools/symbols/stack-text.h"

#define LIBC_PREFIX "libc:"
#define GROUP_SCHEME "lttctf:"

void *analysis_add(struct analysis *analysis, const struct analyzer *analyzer)
{
	void *state;

	for (size_t at = 0; at < analysis->analyzer_count; at++) {
		if (analysis->analyzers[at] == analyzer)
			return analysis->states[at];
	}
	state = arena_alloc(&analysis->arena, analyzer->size);
	*(struct analysis **)state = analysis;
	if (analyzer->start)
		analyzer->start(state);
	assert(analysis->analyzer_count < MAX_ANALYZERS);
	analysis->analyzers[analysis->analyzer_count] = analyzer;
	return analysis->states[analysis->analyzer_count++] = state;
}

int classify_spans(const struct event_class *class)
{
	return class->role != SPAN_NONE;
}

static bool has_item_after(const struct ctf_trace_set *set, int64_t time)
{
	struct ctf_merge merge;
	bool result;

	if (time == INT64_MAX)
		return false;
	ctf_merge_start(&merge, set, (struct ctf_range){ time + 1, INT64_MAX });
	result = merge.count;
	ctf_merge_free(&merge);
	return result;
}

void analysis_start(struct analysis *analysis, const struct ctf_trace_set *set,
		    struct ctf_range range)
{
	int64_t last_span_end;

	/* A copy that was cut also has the far halves of the spans that crossed the cut. */
	range = ctf_parts_limit_range(set, range);
	last_span_end = selection_look_ahead(analysis->selection, set, range).end;
	analysis->begin = range.begin;
	analysis->end = range.end;
	analysis->trace_start = INT64_MIN;
	analysis->is_cut_at_end = has_item_after(set, range.end);
	for (size_t i = 0; i < analysis->analyzer_count; i++) {
		if (analysis->analyzers[i]->follows_spans_to_end)
			range.end = last_span_end;
	}
	/* What is open or held at the beginning of the range was opened or taken before it. */
	ctf_merge_start(&analysis->merge, set, (struct ctf_range){ INT64_MIN, range.end });
	processes_start(analysis);
}

static const char *after_prefix(const char *text, const char *prefix)
{
	return text && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static const struct label *label_of(struct analysis *analysis, struct span_class name,
				    bool has_group)
{
	struct label *label =
		dictionary_get(&analysis->labels, name.text, name.length, sizeof(*label));

	if (label->is_system_call)
		return label;
	label->text = dictionary_key(label);
	label->call = label->libc_name =
		after_prefix(label->text, LIBC_PREFIX) ?: lttng_libc_name(label->text);
	/* A program may have called its own tracepoints so, and those have no group. */
	if (has_group && after_prefix(label->text, LTTCTF_SYSCALL_PROVIDER)) {
		label->call = after_prefix(label->text, LTTCTF_SYSCALL_PROVIDER);
		label->libc_name = system_call_libc_name(label->call);
		label->is_system_call = true;
	}
	return label;
}

static void classify(const struct analysis *analysis, struct event_class *class)
{
	_Static_assert(MAX_ANALYZERS <= 32, "each analyzer needs a bit in wanted_by");

	class->wanted_by = 0;
	for (size_t i = 0; i < analysis->analyzer_count; i++) {
		class->operations[i] = analysis->analyzers[i]->classify ?
					       analysis->analyzers[i]->classify(class) :
					       1;
		class->wanted_by |= (uint32_t)(class->operations[i] != 0) << i;
	}
}

static const struct event_class *make_class(struct analysis *analysis, const struct ctf_item *item)
{
	struct event_class *class = arena_alloc(&analysis->classes.arena, sizeof(*class));
	const struct ctf_event_class *declared = &item->event->class;
	const char *group = after_prefix(declared->uri, GROUP_SCHEME);

	class->name = analysis_intern(analysis, declared->name);
	class->group = group ? group : "";
	class->span = span_class_of(declared);
	class->role = class->span.role;
	class->stack_field = image_stack_field(item->trace, declared);
	event_class_find_fields(class, declared->fields);
	if (class->span.function < 0)
		class->label = label_of(analysis, class->span, group);
	class->caller_context = -1;
	lttng_classify(analysis, class, item);
	if (class->label && class->label->call)
		system_calls_classify(analysis, class);
	class->lifecycle = processes_classify(class);
	classify(analysis, class);
	if (class->span.target >= 0) {
		struct event_class *exit =
			arena_copy(&analysis->classes.arena, class, sizeof(*class));

		exit->name = analysis_intern(analysis, "func:exit");
		exit->role = SPAN_END;
		classify(analysis, exit);
		class->as_exit = exit;
	}
	return class;
}

static const struct label *make_function_label(struct analysis *analysis, struct location *location)
{
	struct label *label = DICTIONARY_GET(&analysis->labels, struct label, 0, KEY(location));
	struct buffer text = { 0 };

	if (label->text)
		return label;
	stack_add_function(
		&text, &(struct frame){ location_symbol(location, NULL), .location = location });
	label->text = dictionary_intern(&analysis->texts, text.data, text.size);
	label->function = location;
	free(text.data);
	return label;
}

static const struct label *function_label(struct analysis *analysis, const struct event *event)
{
	uint64_t address = event_number(event, FIELD_FUNCTION);
	const struct label **label = map_get(&event->process->functions, address);

	if (!*label)
		*label = make_function_label(analysis,
					     image_location(event->image, address, event->time));
	return *label;
}

static void update_times(struct analysis *analysis, const struct event *event)
{
	if (analysis->trace_start == INT64_MIN) {
		analysis->trace_start = event->time;
		if (event->time < analysis->begin)
			analysis->first_time = analysis->last_time = analysis->begin;
	}
	event->process->last_time = event->time;
	if (!event->is_counted)
		return;
	if (!analysis->event_count++ && analysis->trace_start >= analysis->begin)
		analysis->first_time = event->time;
	analysis->last_time = event->time;
}

static inline void notify_event(struct analysis *analysis, struct event *event)
{
	for (uint32_t left = event->class->wanted_by; left; left &= left - 1) {
		int i = __builtin_ctz(left);

		event->operation = event->class->operations[i];
		if (!analysis->is_past_end || analysis->analyzers[i]->follows_spans_to_end)
			analysis->analyzers[i]->event(analysis->states[i], event);
	}
	if (!event_ends_span(event))
		return;
	if (analysis->is_past_end)
		open_spans_cut_at_range_end(analysis, event->thread);
	open_spans_end(event);
}

/* To the analyzers, each function that a jump or a throw has left has an exit at that time. */
static void dispatch_unwinding(struct analysis *analysis, const struct event *jump)
{
	struct span_stack *stack = &jump->thread->open;
	struct event exit = *jump;

	exit.class = jump->class->as_exit;
	span_mark_unwound(&analysis->pairer, stack, &jump->class->span, jump->item);
	while ((exit.span = span_match_unwound(&analysis->pairer, stack))) {
		exit.label = exit.span->label;
		exit.is_counted = exit.span->is_counted && exit.time >= analysis->begin;
		notify_event(analysis, &exit);
	}
}

static void dispatch_event(struct analysis *analysis, struct event *event, bool is_selected)
{
	const struct ctf_item *item = event->item;
	const void **slot =
		(const void **)class_cache_slot(&analysis->classes, item->trace, item->event);
	const struct event_class *class = *slot ? *slot : (*slot = make_class(analysis, item));

	event->class = class;
	event->label = class->label;
	if (class->lttng)
		lttng_complete(analysis, event);
	if (!event->label)
		event->label = function_label(analysis, event);
	if (class->role == SPAN_BEGIN) {
		event->span = open_spans_begin(analysis, event, is_selected);
	} else if (class->role == SPAN_END) {
		const struct span end = span_of(&class->span, item, event->label);

		event->span = span_match(&analysis->pairer, &event->thread->open, &end);
		if (end.is_request && event->span)
			open_spans_note_rule_changes(analysis, event);
	}
	if (analysis->has_system_calls && class->family)
		system_calls_find_repeat(event);
	event->process->final_time = event->time;
	if (!analysis->is_past_end) {
		update_times(analysis, event);
		if (class->lifecycle && !event->is_repeat)
			processes_handle_lifecycle(analysis, event);
		event->thread->last_time = event->time;
	}
	if (class->as_exit)
		dispatch_unwinding(analysis, event);
	notify_event(analysis, event);
}

/* After a gap, an end could belong to a beginning that was not seen. */
static void dispatch_gap(struct analysis *analysis, struct thread *thread,
			 const struct ctf_item *item, bool is_selected)
{
	thread->last_call.class = NULL;
	span_abandon_hidden(&analysis->pairer, &thread->open, item->trace);
	if (is_selected || !analysis->is_past_end)
		NOTIFY_ANALYZERS(analysis, loss, thread, item);
}

/* Returns false for an item that is after the range and tells nothing about it. */
static bool dispatch_item(struct analysis *analysis, struct stream_state *stream,
			  const struct ctf_item *item)
{
	bool is_selected = selection_takes(analysis->selection, item);
	struct thread *thread = stream->thread;

	analysis->is_past_end = item->time > analysis->end;
	/* A new packet may give the thread a new name. A fault does not say whose it is. */
	if ((!thread || thread->tid != item->tid || thread->process->pid != item->pid ||
	     stream->packet_count != item->stream->packet_count) &&
	    item->kind != CTF_ITEM_FAULT) {
		if (analysis->is_past_end && !is_selected &&
		    !((struct thread *)span_stack_of(&analysis->pairer, item))->process)
			return false;
		processes_find_thread(analysis, stream, item);
		thread = stream->thread;
	}
	if (item->kind == CTF_ITEM_EVENT)
		dispatch_event(analysis,
			       &(struct event){
				       .item = item,
				       .image = stream->image,
				       .thread = thread,
				       .process = thread->process,
				       .time = item->time,
				       .is_counted = is_selected && item->time >= analysis->begin,
			       },
			       is_selected);
	else if (thread)
		dispatch_gap(analysis, thread, item, is_selected);
	return is_selected || !analysis->is_past_end;
}

/* A range keeps its end, as far as anything is known to have run until then. */
static void extend_to_range_end(struct analysis *analysis)
{
	if (!analysis->first_time || (analysis->begin == INT64_MIN && analysis->end == INT64_MAX))
		return;
	if (analysis->is_cut_at_end)
		analysis->last_time = analysis->end;
	FOR_EACH_VALUE(const struct process, process, &analysis->processes) {
		if (process->end_time > analysis->last_time)
			analysis->last_time = process->end_time;
	}
}

const struct ctf_item *analysis_next(struct analysis *analysis)
{
	const struct ctf_item *item;

	do {
		size_t open_streams = analysis->merge.count;

		item = ctf_merge_next(&analysis->merge);
		/* The merge finds that a stream has ended when it moves on from its last item. */
		if (analysis->merge.count < open_streams)
			processes_close(analysis, analysis->last_stream->image_state);
		if (!item)
			extend_to_range_end(analysis);
		if (!item || !item->stream)
			break;
		analysis->last_stream = &analysis->streams[item->stream - analysis->merge.streams];
	} while (!dispatch_item(analysis, analysis->last_stream, item));
	return item;
}

void analysis_start_live(struct analysis *analysis)
{
	static const struct ctf_trace_set no_files;

	analysis->is_live = true;
	analysis_start(analysis, &no_files, CTF_ALL_TIME);
	/* Nothing was there to look ahead at, so the selection must allow for any span. */
	selection_restart(analysis->selection);
}

void analysis_add_trace(struct analysis *analysis, const struct ctf_trace *trace)
{
	processes_note_child_pid(analysis, trace);
	processes_image_of(analysis, trace)->open_count++;
}

void analysis_take(struct analysis *analysis, struct stream_state *stream,
		   const struct ctf_item *item)
{
	if (!stream->image_state)
		stream->image_state = processes_image_of(analysis, item->trace);
	dispatch_item(analysis, stream, item);
}

void analysis_end_trace(struct analysis *analysis, const struct ctf_trace *trace)
{
	processes_close(analysis, processes_image_of(analysis, trace));
}

bool analysis_lacks_first_chunk(const struct analysis *analysis)
{
	FOR_EACH_VALUE(const struct ctf_recording, recording, &analysis->facts.recordings) {
		if (recording->first_chunk > 1)
			return true;
	}
	return false;
}

void analysis_free(struct analysis *analysis)
{
	NOTIFY_ANALYZERS(analysis, free);
	processes_free(analysis);
	ctf_merge_free(&analysis->merge);
	class_cache_free(&analysis->classes);
	dictionary_free(&analysis->labels);
	dictionary_free(&analysis->texts);
	symbols_free(&analysis->symbols);
	arena_free(&analysis->arena);
}
