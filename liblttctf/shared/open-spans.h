/*
 * The spans that are to fire a trigger if they stay open too long. A thread that is stuck cannot
 * fire one, so it lists the span in its buffer file, where the daemon watches the time.
 *
 * An entry is one word, so it needs no ordering. Equal entries are interchangeable.
 */
#ifndef LTTCTF_SHARED_OPEN_SPANS_H
#define LTTCTF_SHARED_OPEN_SPANS_H

#include "liblttctf/shared/layout.h"

#define LTTCTF_OPEN_SPAN_BUCKETS 23
#define LTTCTF_OPEN_SPAN_BUCKET_SIZE 16

/* 0 is a free entry. So is one that has fired, since its span may never end. */
union lttctf_open_span {
	struct {
		uint64_t deadline_ms : 38; /* CLOCK_MONOTONIC */
		uint64_t event_id : 22;
		uint64_t session : 3;
		uint64_t has_fired : 1;
	};
	uint64_t word;
};

struct lttctf_open_spans {
	_Atomic uint64_t entries[LTTCTF_OPEN_SPAN_BUCKETS][LTTCTF_OPEN_SPAN_BUCKET_SIZE];
	_Atomic uint32_t overflowed; /* the sessions for which a span found no free entry */
};

/* It follows the header, within the smallest page. */
#define LTTCTF_OPEN_SPANS_OFFSET 1024

_Static_assert(sizeof(struct lttctf_buffer_header) <= LTTCTF_OPEN_SPANS_OFFSET &&
		       LTTCTF_OPEN_SPANS_OFFSET + sizeof(struct lttctf_open_spans) <= 4096,
	       "they share a page");

static inline struct lttctf_open_spans *lttctf_open_spans_of(struct lttctf_buffer_header *header)
{
	return (void *)((char *)header + LTTCTF_OPEN_SPANS_OFFSET);
}

#endif
