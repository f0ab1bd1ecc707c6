/* An event's fields as text and as JSON. The end of a span has those of its beginning too. */
#ifndef LTTCTF_ANALYSIS_PASS_FIELDS_H
#define LTTCTF_ANALYSIS_PASS_FIELDS_H

#include "tools/analysis/pass/event.h"

/* The fields of one event, or of both halves of a span. The id of a stack is left out. */
struct field_list {
	const struct ctf_value *parts[2];
	int stack_fields[2];
	bool repeats_key; /* the second part starts with a request's key, as the first does */
	size_t part;
	size_t index;
};

struct field_list fields_of_event(const struct event *event);
struct field_list fields_of_span(const struct span_state *span);

/* Those of the event alone, even if it ends a span. */
struct field_list fields_of_half(const struct event *event);

/* Returns NULL after the last. A field of the end hides one of that name in the beginning. */
const struct ctf_value *fields_next(struct field_list *list, const char **name);

/* fd=3, count=4096 */
void fields_add_text(struct buffer *out, struct field_list list);
void fields_add_json(struct buffer *out, struct field_list list);

#endif
