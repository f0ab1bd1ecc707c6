/* Follows the processes and threads of an analysis: when each starts, calls exec and ends. */
#ifndef LTTCTF_ANALYSIS_PASS_PROCESSES_H
#define LTTCTF_ANALYSIS_PASS_PROCESSES_H

#include "tools/analysis/pass/analyzer.h"

/* The processes of an image end when the last stream of its traces does. */
struct image_state {
	size_t open_count; /* of streams, or in a live analysis of traces */
	struct map processes; /* by pid */
};

struct stream_state {
	struct image_state *image_state;
	const struct image *image;
	struct thread *thread; /* of its latest item */
	uint64_t packet_count;
};

void processes_start(struct analysis *analysis);
void processes_note_child_pid(struct analysis *analysis, const struct ctf_trace *trace);
struct image_state *processes_image_of(struct analysis *analysis, const struct ctf_trace *trace);
void processes_close(struct analysis *analysis, struct image_state *image);
void processes_free(struct analysis *analysis);

/* Sets stream->thread. A new thread or process is started, and a thread's name is kept current. */
void processes_find_thread(struct analysis *analysis, struct stream_state *stream,
			   const struct ctf_item *item);

enum lifecycle processes_classify(const struct event_class *class);

/* Handles an event whose class has a milestone. The thread's last_time must still precede it. */
void processes_handle_lifecycle(struct analysis *analysis, const struct event *event);

/* The trace's pid for the child that a call names, which differs in a container. */
int64_t analysis_child_pid(const struct analysis *analysis, const struct process *parent,
			   int64_t pid);

/* The latest image seen so far with this pid, on the host of that process; or NULL. */
struct process *analysis_find_process(const struct analysis *analysis,
				      const struct process *same_host, int64_t pid);

#endif
