/* Items as lines for people, in the manner of strace: a span is one line, where it begins. */
#ifndef LTTCTF_PRINT_TEXT_H
#define LTTCTF_PRINT_TEXT_H

#include "tools/filter/selection.h"
#include "tools/print/lines.h"
#include "tools/print/stacks.h"
#include "tools/print/text-event.h"

struct text_printer {
	struct lines *lines;
	struct selection *selection;
	const struct palette *palette;
	struct stack_texts *stacks; /* set it after the start, for stacks to have names */
	bool keeps_calls; /* so that the end of a span has its fields even on a line of its own */
	bool shows_hosts;
	struct class_cache classes;
	struct span_pairer pairer;
	struct buffer scratch;

	/* The start of the last line, most of which the next will share. */
	int64_t second;
	struct buffer clock;
	int64_t pid;
	int64_t tid;
	struct buffer procname;
	struct buffer thread_label;
};

/* The printer must not move. */
void text_printer_start(struct text_printer *printer, struct lines *lines,
			struct selection *selection, const struct ctf_trace_set *set,
			bool has_colour);

/* Give it every item, since it applies the selection itself. Returns whether that took it. */
bool text_print(struct text_printer *printer, const struct ctf_item *item);

void text_printer_finish(struct text_printer *printer);

#endif
