/* The parts of an event's line. What is the same for a whole class is formatted once. */
#ifndef LTTCTF_PRINT_TEXT_EVENT_H
#define LTTCTF_PRINT_TEXT_EVENT_H

#include "tools/common/constants.h"
#include "tools/print/contexts.h"
#include "tools/spans/class.h"

struct palette {
	const char *faint;
	const char *name;
	const char *alarm;
	const char *plain;
};

/* Plain decimal numbers are most of any trace, so they take a short way. */
enum text_style { TEXT_ANY, TEXT_UNSIGNED, TEXT_SIGNED };

struct text_field {
	struct ctf_text label; /* with the comma before it and the `=` after */
	struct ctf_location location;
	struct constants constants;
	enum text_style style;
};

struct text_class {
	struct span_class name;
	const void *span_name; /* the same, as the pairer knows it */
	struct ctf_text title;
	struct text_field *fields;
	size_t field_count;
	bool shows_key_apart; /* it ends a request, whose beginning has the first field too */
	struct text_field *contexts;
	size_t context_count;
	/* Indexes of the fields that are shown as the result, or -1. */
	int ret;
	int error;
	const struct constant *ret_constants;
	int stack; /* the index of the stack's id, or -1 */
};

struct text_class *text_class_make(struct arena *arena, const struct palette *palette,
				   const struct ctf_item *event);

/* name(a=1, b=2) {contexts} */
void text_add_call(struct buffer *out, const struct text_class *class,
		   const struct ctf_item *event);

/* = -1 ENOENT (...), and for the end of a span its other fields. */
void text_add_result(struct buffer *out, const struct palette *palette,
		     const struct text_class *class, const struct ctf_item *event);

#endif
