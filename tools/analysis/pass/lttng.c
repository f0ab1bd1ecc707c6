#include "tools/analysis/pass/lttng.h"

#include "tools/common/prefix.h"
#include "tools/symbols/problems.h"

#define LIBC "lttng_ust_libc:"
#define PTHREAD "lttng_ust_pthread:"
#define FUNCTIONS "lttng_ust_cyg_profile"

/* Where LTTng's name for a field is not the shim's. */
static const struct {
	enum field field;
	const char *name;
} field_names[] = {
	{ FIELD_POINTER, "in_ptr" }, { FIELD_POINTER, "out_ptr" }, { FIELD_RESULT, "result" },
	{ FIELD_ERRNO, "result" },   { FIELD_RESULT, "status" },   { FIELD_ERRNO, "status" },
	{ FIELD_FUNCTION, "addr" },
};

const char *lttng_libc_name(const char *name)
{
	return starts_with(name, LIBC) || starts_with(name, PTHREAD) ? strchr(name, ':') + 1 : NULL;
}

static void find_fields(struct event_class *class, const struct ctf_type *fields)
{
	if (event_class_is_one_of(class, "realloc"))
		class->fields[FIELD_RESULT] = class->fields[FIELD_POINTER];
	for (size_t i = 0; i < ARRAY_SIZE(field_names); i++) {
		int index = ctf_integer_field_index(fields, field_names[i].name);

		if (index >= 0 && index <= INT8_MAX)
			class->fields[field_names[i].field] = (int8_t)index;
	}
}

static void add_notice(struct analysis *analysis, const char *text)
{
	dictionary_get(&analysis->notices, text, strlen(text), sizeof(bool));
}

static bool declares_modules(const struct ctf_metadata *metadata)
{
	for (size_t i = 0; i < metadata->event_count; i++) {
		if (strcmp(metadata->events[i].class.name, "lttng_ust_statedump:bin_info") == 0)
			return true;
	}
	return false;
}

static void warn_of_gaps(struct analysis *analysis, const struct event_class *class,
			 const struct ctf_item *item)
{
	bool has_addresses = !class->label || class->caller_context >= 0 || class->stack_field >= 0;

	if (item->pid < 0)
		add_notice(
			analysis,
			"LTTng recorded no vpid, so all processes count as one; record after `lttng add-context -u -t vpid`");
	if (item->tid < 0 && !starts_with(class->name, LIBC))
		add_notice(
			analysis,
			"LTTng recorded no vtid, so each processor counts as one thread, and calls and locks may be paired wrongly; record after `lttng add-context -u -t vtid`");
	if (!has_addresses)
		note_problem(
			&analysis->symbols,
			"LTTng recorded no callers; to see them, record after `lttng add-context -u -t ip`");
	else if (!declares_modules(item->trace->metadata))
		note_problem(
			&analysis->symbols,
			"LTTng recorded no modules, so addresses have no names; enable 'lttng_ust_statedump:*,lttng_ust_lib:*' too");
}

void lttng_classify(struct analysis *analysis, struct event_class *class,
		    const struct ctf_item *item)
{
	const struct ctf_type *fields = item->event->class.fields;

	if (image_is_lttng_module(class->name)) {
		class->lttng = LTTNG_MODULE;
		return;
	}
	if (lttng_libc_name(class->name)) {
		class->lttng = LTTNG_CALL;
		class->group = starts_with(class->name, LIBC) ? "@memory" : "@locks";
		class->caller_context = ctf_integer_field_index(item->stream_context.type, "ip");
	} else if (class->role && starts_with(class->name, FUNCTIONS)) {
		class->lttng = LTTNG_FUNCTION;
		class->group = "@functions";
		class->label = NULL;
	} else {
		return;
	}
	find_fields(class, fields);
	analysis->has_lttng_events = true;
	warn_of_gaps(analysis, class, item);
}

/* A fast exit is that of the innermost function. */
static const struct label *label_of_exit(const struct thread *thread)
{
	static const struct label unknown = { .text = "(unknown function)" };
	const struct span_state *spans = thread->open.spans;

	for (size_t i = thread->open.depth; i-- && thread->open.depth - i <= 16;) {
		if (spans[i].class->lttng == LTTNG_FUNCTION)
			return spans[i].label;
	}
	return &unknown;
}

void lttng_complete(struct analysis *analysis, struct event *event)
{
	struct image *image;

	/* A process's first event is often from LTTng's own thread, whose name has a suffix. */
	if (event->thread->tid >= 0 && event->thread->tid == event->process->pid)
		event->process->name = event->thread->name;
	if (event->class->lttng == LTTNG_FUNCTION && event->class->fields[FIELD_FUNCTION] < 0)
		event->label = label_of_exit(event->thread);
	/* A copy that `convert` made for LTTng's tools still has our own modules and stacks. */
	if (event->image->mappings)
		return;
	event->image = image = image_of_process(&analysis->symbols, event->process->index);
	if (event->class->lttng == LTTNG_MODULE) {
		image_read_lttng_module(image, event->item);
		map_free(&event->process->functions);
	} else if (event->class->caller_context >= 0) {
		event->caller = image_stack_of_caller(
			image, event->item->stream_context.items[event->class->caller_context].bits,
			event->time);
	}
}
