/* Pairs NAME_begin with NAME_end on each thread. Spans may nest, and either half may be missing. */
#ifndef LTTCTF_FILTER_SPANS_H
#define LTTCTF_FILTER_SPANS_H

#include "tools/ctf/read/stream.h"

enum span_role { SPAN_NONE, SPAN_BEGIN, SPAN_END };

struct span_name {
	enum span_role role;
	const char *text;
	size_t length; /* without the suffix */
};

struct span {
	struct span_name name;
	int64_t begin;
	bool is_selected;
	/* The user's. Whoever is handed a span frees its text. */
	uint64_t mark;
	char *text;
	const char *stack;
};

/* Starts as { 0 }, perhaps with a function that is told of each span that will not end. */
struct spans {
	void (*abandon)(void *user, const struct span *span);
	void *user;
	void *threads;
	struct span_thread *latest;
};

struct span_name span_name_of(const char *event_name);

/* The result lasts until the next call. */
struct span *spans_begin(struct spans *spans, const struct ctf_item *event,
			 const struct span_name *name);

/* Returns false if the beginning is not known. */
bool spans_end(struct spans *spans, const struct ctf_item *event, const struct span_name *name,
	       struct span *span);

/* After a loss or a fault, an end could belong to a beginning that was not seen. */
void spans_interrupt(struct spans *spans, const struct ctf_item *item);

/* Abandons those still open. */
void spans_free(struct spans *spans);

#endif
