/* A set of events, known by where they lie, that one pass over some traces leaves for the next. */
#ifndef LTTCTF_FILTER_MARKS_H
#define LTTCTF_FILTER_MARKS_H

#include "tools/common/dictionary.h"
#include "tools/ctf/read/stream.h"

struct place {
	const char *path; /* the trace's own pointer */
	struct place_in_file {
		uint64_t packet;
		uint64_t bit;
	} in_file;
};

/* Starts as { 0 }. */
struct marks {
	struct map files;
};

static inline struct place place_of(const struct ctf_item *event)
{
	const struct ctf_stream *stream = event->stream;

	return (struct place){ stream->packet.file.path,
			       { stream->packet.offset, stream->event_start } };
}

void marks_add(struct marks *marks, struct place place);

/* Ask in the order of each file, and add nothing after the first call. */
bool marks_have(struct marks *marks, const struct ctf_item *event);

void marks_free(struct marks *marks);

#endif
