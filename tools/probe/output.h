/*
 * The buffer file that the probe keeps for a process, with a ring for each thread and session.
 * Everything is stamped with probe_now(). What cannot be written is counted as lost.
 */
#ifndef LTTCTF_PROBE_OUTPUT_H
#define LTTCTF_PROBE_OUTPUT_H

#include "liblttctf/buffer/window.h"
#include "tools/common/map.h"
#include "tools/probe/event-type.h"
#include "tools/probe/process.h"

struct output {
	struct lttctf_file file;
	struct lttctf_window journal;
	struct output_ring *spare_rings; /* of threads that have ended */
	uint64_t retry_ns; /* when to try again, if there is no file */
	bool is_out_of_rings;
	size_t descriptor_bytes;

	/* What the journal holds. process-info.c keeps these. */
	bool has_process;
	uint64_t last_module;
	uint32_t last_stack;
	struct map stacks;
};

void output_init(int rundir, const char *rundir_path, struct lttctf_doorbell *doorbell);

/* It changes when some session has begun a new chunk. */
uint32_t output_rotations(void);

/* Makes the file unless there is one. Returns false if that fails. */
bool output_open(struct process *process);

/* Whether it is time for a new file. A journal only grows, and it is held in memory. */
bool output_is_full(const struct process *process);

/* The next output_open() makes a new file for the same image. */
void output_close(struct process *process);

bool output_to_journal(struct process *process, const struct event_type *type,
		       const uint64_t *slots);

/* `stack` is the id of one in the journal, or NULL. */
void output_to_ring(struct thread *thread, unsigned int session, const struct event_type *type,
		    const uint64_t *slots, const uint32_t *stack);

void output_count_lost(struct thread *thread, uint32_t sessions, uint64_t count,
		       enum lttctf_loss_cause cause);

void output_fire_triggers(const struct process *process, uint32_t sessions,
			  const struct event_type *type);

void output_rename(struct thread *thread);

/* Leaves the thread's rings to later threads. */
void output_release_rings(struct thread *thread);

#endif
