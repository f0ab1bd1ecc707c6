/* The traces that one buffer file yields in one session: its own process's, and each guest's. */
#ifndef LTTCTF_SESSIOND_FAMILY_H
#define LTTCTF_SESSIOND_FAMILY_H

#include "tools/sessiond/trace.h"

struct family {
	struct session *session;
	const struct buffer_file *file;
	struct trace **by_key;
	size_t capacity;
	uint64_t journal_position;
};

/* NULL for a key that the file never gave out. */
struct trace *family_trace_of(struct family *family, const struct lttctf_owner *process);

struct trace *family_own_trace(struct family *family);

/* Finishes every trace. The file's own process gets one even if it had no events. */
void family_finish(struct family *family);

#endif
