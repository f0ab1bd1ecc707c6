#include "tools/print/text.h"

#include <time.h>

#include "tools/common/units.h"
#include "tools/text/format.h"

struct open_span {
	struct span head;
	bool is_shown;
	int64_t begin;
	const char *stack;
	uint64_t line_id;
	struct buffer call; /* with `keeps_calls`, the text of its beginning */
};

static const struct palette colours = { "\033[2m", "\033[36m", "\033[1;31m", "\033[0m" };
static const struct palette no_colours = { "", "", "", "" };

static inline void add_stack(const struct text_printer *printer, struct buffer *out,
			     const char *stack)
{
	if (!stack)
		return;
	buffer_add_text(out, printer->palette->faint);
	buffer_add_text(out, stack);
	buffer_add_text(out, printer->palette->plain);
}

static inline const char *stack_of(struct text_printer *printer, const struct text_class *class,
				   const struct ctf_item *item)
{
	return class->stack < 0 || !printer->stacks ?
		       NULL :
		       stack_texts_get(printer->stacks, item, class->stack);
}

static void leave_unfinished(void *user, struct span_stack *stack, void *abandoned, bool is_last)
{
	const struct open_span *span = abandoned;
	struct text_printer *printer = user;
	struct buffer ending = { 0 };

	(void)stack, (void)is_last;
	if (span->is_shown) {
		buffer_add_text(&ending, span->head.is_replaced ?
						 " <unfinished; its key was used again>" :
						 " <unfinished>");
		add_stack(printer, &ending, span->stack);
		lines_complete(printer->lines, span->line_id, ending.data, ending.size);
	}
	free(ending.data);
}

static void free_span(void *span)
{
	free(((struct open_span *)span)->call.data);
}

static bool has_several_hosts(const struct ctf_trace_set *set)
{
	const char *first = NULL;

	for (size_t i = 0; i < set->count; i++) {
		const struct ctf_trace *trace = set->traces[i];

		if (trace->metadata && trace->metadata->streams[0].hostname.index >= 0)
			return true;
		if (first && trace->hostname && strcmp(first, trace->hostname) != 0)
			return true;
		first = first ? first : trace->hostname;
	}
	return false;
}

void text_printer_start(struct text_printer *printer, struct lines *lines,
			struct selection *selection, const struct ctf_trace_set *set,
			bool has_colour)
{
	*printer = (struct text_printer){
		.lines = lines,
		.selection = selection,
		.palette = has_colour ? &colours : &no_colours,
		.shows_hosts = has_several_hosts(set),
		.pairer = { sizeof(struct open_span), .on_abandon = leave_unfinished,
			    .free_span = free_span, .user = printer },
		.second = INT64_MIN,
		.pid = INT64_MIN,
	};
	buffer_reserve(&printer->procname, 0);
	buffer_reserve(&printer->scratch, 0);
}

static inline void add_time(struct text_printer *printer, struct buffer *out, int64_t ns)
{
	int64_t fraction = ns % CTF_NS_PER_SECOND;
	int64_t second = ns / CTF_NS_PER_SECOND - (fraction < 0);
	char *to;

	if (second != printer->second) {
		struct tm local = { 0 };
		char text[16];

		localtime_r(&(time_t){ second }, &local);
		strftime(text, sizeof(text), "%H:%M:%S.", &local);
		printer->second = second;
		printer->clock.size = 0;
		buffer_add_text(&printer->clock, printer->palette->faint);
		buffer_add_text(&printer->clock, text);
	}
	buffer_add_short(out, printer->clock.data, printer->clock.size);
	fraction += fraction < 0 ? CTF_NS_PER_SECOND : 0;
	to = buffer_reserve(out, 9);
	out->size += 9;
	*to = (char)('0' + fraction / DIGITS_GROUP);
	digits_put_fixed(to + 1, fraction % DIGITS_GROUP, 8);
}

/* host:name[pid/tid], as far as they are known. The main thread's id is the pid. */
static void format_thread_label(struct text_printer *printer, const struct ctf_item *item)
{
	struct buffer *out = &printer->thread_label;
	size_t start;

	printer->pid = item->pid;
	printer->tid = item->tid;
	printer->procname.size = out->size = 0;
	buffer_add_text(out, printer->palette->plain);
	buffer_add_byte(out, ' ');
	start = out->size;
	if (printer->shows_hosts && item->hostname.bytes) {
		format_for_terminal(out, item->hostname.bytes, item->hostname.length);
		buffer_add_byte(out, ':');
	}
	if (item->procname.bytes) {
		buffer_add(&printer->procname, item->procname.bytes, item->procname.length);
		format_for_terminal(out, item->procname.bytes, item->procname.length);
	}
	if (item->pid >= 0 || item->tid >= 0) {
		buffer_add_byte(out, '[');
		if (item->pid >= 0)
			format_unsigned(out, item->pid);
		if (item->tid >= 0 && item->tid != item->pid) {
			buffer_add_byte(out, '/');
			format_unsigned(out, item->tid);
		}
		buffer_add_byte(out, ']');
	}
	if (out->size > start)
		buffer_add_byte(out, ' ');
}

/* Names are too short to be worth a call of memcmp(). */
static inline bool starts_with(const char *text, const struct buffer *start)
{
	size_t same = 0;

	while (same < start->size && text[same] == start->data[same])
		same++;
	return same == start->size;
}

static void start_line(struct text_printer *printer, struct buffer *out,
		       const struct ctf_item *item)
{
	bool has_time = item->stream->packet.plan->has_time;
	size_t skipped = has_time ? 0 : strlen(printer->palette->plain) + 1;

	if (has_time)
		add_time(printer, out, item->time);
	if (item->pid != printer->pid || item->tid != printer->tid || printer->shows_hosts ||
	    item->procname.length != printer->procname.size ||
	    !starts_with(item->procname.bytes, &printer->procname))
		format_thread_label(printer, item);
	buffer_add_short(out, printer->thread_label.data + skipped,
			 printer->thread_label.size - skipped);
}

static void print_beginning(struct text_printer *printer, const struct text_class *class,
			    const struct ctf_item *item, bool is_shown)
{
	const struct span head = span_of(&class->name, item, class->span_name);
	struct span_stack *stack = span_stack_of(&printer->pairer, item);
	struct open_span *span = span_begin(&printer->pairer, stack, &head);

	*span = (struct open_span){ head, is_shown, .begin = item->time, .call = span->call };
	span->call.size = 0;
	if (printer->keeps_calls)
		text_add_call(&span->call, class, item);
	if (printer->keeps_calls || is_shown)
		span->stack = stack_of(printer, class, item);
	if (head.is_request)
		span_charge_request(&printer->pairer, stack, printer->selection->request_budget,
				    span->call.capacity);
	if (!is_shown)
		return;
	start_line(printer, &printer->lines->text, item);
	text_add_call(&printer->lines->text, class, item);
	span->line_id = lines_leave_open(printer->lines);
}

static void print_end(struct text_printer *printer, const struct text_class *class,
		      const struct ctf_item *item, bool is_shown)
{
	struct buffer *out = &printer->lines->text;
	struct buffer *ending = &printer->scratch;
	struct span_stack *stack = span_stack_of(&printer->pairer, item);
	const struct span end = span_of(&class->name, item, class->span_name);
	const struct open_span *span = span_match(&printer->pairer, stack, &end);
	bool has_line = span && span->is_shown;

	if (span)
		span_pop(stack);
	if (!is_shown && !has_line)
		return;
	ending->size = 0;
	text_add_result(ending, printer->palette, class, item);
	if (span && item->stream->packet.plan->has_time) {
		buffer_add_text(ending, " <");
		format_duration(ending, (uint64_t)item->time - (uint64_t)span->begin);
		buffer_add_byte(ending, '>');
	}
	add_stack(printer, ending, span ? span->stack : NULL);
	if (has_line && lines_complete(printer->lines, span->line_id, ending->data, ending->size))
		return;
	start_line(printer, out, item);
	if (span && span->call.size)
		buffer_add(out, span->call.data, span->call.size);
	else
		text_add_call(out, class, item);
	buffer_add(out, ending->data, ending->size);
	buffer_add_byte(out, '\n');
}

/* A jump or a throw ends the functions that it leaves, with no result. */
static void end_unwound(struct text_printer *printer, const struct text_class *class,
			const struct ctf_item *jump)
{
	struct span_stack *stack = span_stack_of(&printer->pairer, jump);
	struct buffer *ending = &printer->scratch;
	const struct open_span *span;

	span_mark_unwound(&printer->pairer, stack, &class->name, jump);
	while ((span = span_match_unwound(&printer->pairer, stack))) {
		span_pop(stack);
		if (!span->is_shown)
			continue;
		ending->size = 0;
		buffer_add_text(ending, " <unwound after ");
		format_duration(ending, (uint64_t)jump->time - (uint64_t)span->begin);
		buffer_add_byte(ending, '>');
		add_stack(printer, ending, span->stack);
		lines_complete(printer->lines, span->line_id, ending->data, ending->size);
	}
}

static void print_event(struct text_printer *printer, const struct ctf_item *item, bool is_shown)
{
	void **slot = class_cache_shared_slot(&printer->classes, item);
	struct buffer *out = &printer->lines->text;
	struct text_class *class = *slot;

	if (!class) {
		*slot = class = text_class_make(&printer->classes.arena, printer->palette, item);
		class->span_name = span_intern_name(&printer->pairer, &class->name);
		class->stack = image_stack_field(item->trace, &item->event->class);
	}
	if (class->name.target >= 0)
		end_unwound(printer, class, item);
	if (class->name.role == SPAN_BEGIN) {
		print_beginning(printer, class, item, is_shown);
	} else if (class->name.role == SPAN_END) {
		print_end(printer, class, item, is_shown);
	} else if (is_shown) {
		start_line(printer, out, item);
		text_add_call(out, class, item);
		if (class->ret >= 0 || class->error >= 0)
			text_add_result(out, printer->palette, class, item);
		add_stack(printer, out, stack_of(printer, class, item));
		buffer_add_byte(out, '\n');
	}
}

static void print_loss(struct text_printer *printer, const struct ctf_item *item, uint64_t count,
		       const char *one, const char *many)
{
	char *line;

	if (!count)
		return;
	line = xformat("%s--- %s %s ---%s\n", printer->palette->alarm, format_count(count).text,
		       plural(count, one, many), printer->palette->plain);
	start_line(printer, &printer->lines->text, item);
	buffer_add_text(&printer->lines->text, line);
	free(line);
}

static void print_fault(struct text_printer *printer, const struct ctf_fault *fault)
{
	struct buffer *out = &printer->lines->text;

	buffer_add_text(out, printer->palette->alarm);
	buffer_add_text(out, "--- part of ");
	format_for_terminal(out, fault->path, strlen(fault->path));
	buffer_add_text(out, " cannot be read ---");
	buffer_add_text(out, printer->palette->plain);
	buffer_add_byte(out, '\n');
}

static void print_gap(struct text_printer *printer, const struct ctf_item *item)
{
	if (item->kind == CTF_ITEM_LOSS) {
		print_loss(printer, item, item->loss.overwritten, "event overwritten",
			   "events overwritten");
		print_loss(printer, item, item->loss.discarded, "event lost", "events lost");
		print_loss(printer, item, item->loss.packets, "packet missing", "packets missing");
	} else if (item->stream && !item->fault.may_be_intact) {
		print_fault(printer, &item->fault);
	}
}

bool text_print(struct text_printer *printer, const struct ctf_item *item)
{
	bool is_shown = selection_takes(printer->selection, item);

	if (item->kind == CTF_ITEM_EVENT) {
		print_event(printer, item, is_shown);
		return is_shown;
	}
	span_abandon_at_gap(&printer->pairer, item);
	if (is_shown)
		print_gap(printer, item);
	return is_shown;
}

void text_printer_finish(struct text_printer *printer)
{
	span_pairer_free(&printer->pairer);
	class_cache_free(&printer->classes);
	free(printer->scratch.data);
	free(printer->clock.data);
	free(printer->procname.data);
	free(printer->thread_label.data);
}
