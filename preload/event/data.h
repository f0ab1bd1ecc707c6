/*
 * --data: the first bytes that a call has read or written. A session that asks for them gets the
 * end of the span with one more field, from a second site that is made when it is first needed.
 */
#ifndef LTTCTF_PRELOAD_EVENT_DATA_H
#define LTTCTF_PRELOAD_EVENT_DATA_H

#include <sys/types.h>

#include "liblttctf/emit/emit.h"

/* Where the program has the bytes. Any of its pointers may be bad. */
struct data_source {
	enum { DATA_IN_BUFFER, DATA_IN_VECTOR, DATA_IN_MESSAGE, DATA_IN_MESSAGES } kind;
	const void *start;
	size_t count; /* of a buffer's bytes, or of a vector's elements */
	ssize_t result; /* of the call */
};

#define DATA_BUFFER(buf, count, ret) (&(struct data_source){ DATA_IN_BUFFER, buf, count, ret })
#define DATA_VECTOR(iov, count, ret) (&(struct data_source){ DATA_IN_VECTOR, iov, count, ret })
#define DATA_MESSAGE(msg, ret) (&(struct data_source){ DATA_IN_MESSAGE, msg, 0, ret })
#define DATA_MESSAGES(msgvec, ret) (&(struct data_source){ DATA_IN_MESSAGES, msgvec, 0, ret })

/* For the result of recv() and its kin: it is 0 if the kernel may have dropped the bytes. */
ssize_t data_received(int fd, int flags, ssize_t result);

/* The site must be on. */
static inline bool data_is_wanted(const struct lttctf_site *end)
{
	return __builtin_expect(!!(lttctf_site_state(end) & LTTCTF_STATE_KEEPS_DATA), 0);
}

/* As lttctf_emit_end(), for all the site's sessions, each with as many bytes as it asked for. */
void data_emit_end(struct lttctf_site *end, const uint64_t *slots,
		   const struct lttctf_span_start *span_start, const struct data_source *source);

#endif
