/* For analysis.c: which process and thread each item comes from, and when a process has no more. */
#ifndef LTTCTF_ANALYSIS_PASS_ORIGINS_H
#define LTTCTF_ANALYSIS_PASS_ORIGINS_H

#include "tools/analysis/pass/analysis.h"

/* The traces that have one image_id, or a single one. Other tracers put many processes in one. */
struct source {
	size_t open_streams;
	struct map processes; /* by pid */
};

struct stream_state {
	struct source *source;
	const struct image *image;
	struct thread *thread; /* of its last item */
	uint64_t packet_count;
};

void origins_start(struct analysis *analysis);
struct thread *origins_look_up(struct analysis *analysis, struct stream_state *stream,
			       const struct ctf_item *item);

static inline struct thread *origins_thread(struct analysis *analysis, struct stream_state *stream,
					    const struct ctf_item *item)
{
	struct thread *thread = stream->thread;

	if (thread && thread->tid == item->tid && thread->process->pid == item->pid &&
	    stream->packet_count == item->stream->packet_count)
		return thread;
	return origins_look_up(analysis, stream, item);
}

void origins_close_stream(struct analysis *analysis, struct stream_state *stream);
void origins_free(struct analysis *analysis);

#endif
