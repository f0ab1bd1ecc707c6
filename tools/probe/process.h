/*
 * The processes and threads that the probe knows. A struct process is one image: an exec ends it
 * and begins another. What has ended stays in the lists, and valid, until the main loop sweeps it.
 */
#ifndef LTTCTF_PROBE_PROCESS_H
#define LTTCTF_PROBE_PROCESS_H

#include "liblttctf/shared/layout.h"
#include "tools/common/buffer.h"

#define SAMPLE_COUNTERS 8

enum run_state { RUN_UNKNOWN, RUN_ON, RUN_PREEMPTED, RUN_BLOCKED };

/* What a span's end needs to know about its beginning. As { 0 } it is not open. */
struct span {
	uint8_t considered; /* the sessions that had a rule for the beginning */
	uint8_t recorded;
	uint32_t armed; /* a bit for each timed trigger whose condition held */
	const struct lttctf_condition_set *conditions;
	uint64_t begin_ns;
};

struct thread {
	struct thread *next;
	struct process *process;
	int32_t tid;
	char name[LTTCTF_THREAD_NAME_SIZE];
	bool has_ended;

	/* activity.c keeps these. Without the kernel's switch records, `run` stays unknown. */
	enum run_state run;
	uint64_t run_since_ns;
	uint64_t switches;
	int32_t cpu; /* where it was last seen */
	uint64_t counted_until_ns; /* while it runs */
	uint64_t time_ns; /* on a processor, and in no cpu:time yet */
	uint64_t throttled_ns; /* when the kernel stopped sampling it, or 0 */
	struct span off;

	/* A thread may carry several sets of perf events, of which only one is believed. */
	struct perf_set *set;
	struct perf_set *earlier_set; /* the one that is believed before `set_since_ns` */
	uint64_t set_since_ns;
	bool has_forked;
	bool needs_own_set; /* it may have inherited only part of one */
	bool is_refused; /* no set could be opened on it */

	struct output_ring *rings[LTTCTF_MAX_SESSIONS];
	uint32_t events_to_skip[SAMPLE_COUNTERS]; /* for --sample */
	void *state; /* belongs to the source of sched:state */
	struct thread_hits *uprobe_hits; /* or NULL */
	struct traced_thread *syscalls; /* may be NULL */
};

/* Which sessions may see a process. Their rules decide whether they do. */
struct reach {
	uint8_t sessions;
	uint8_t with_children;
	int32_t ancestors[LTTCTF_MAX_SESSIONS]; /* that a session tracks with its descendants, or 0
						 */
	bool is_for_all; /* also for later sessions, as with a process that has a runtime */
};

/* The fields of lttctf:process that take some finding out. */
struct command {
	char *executable; /* these two may be NULL */
	char *cwd;
	struct buffer arguments;
	int count;
	bool is_final; /* it has been looked up, and written */
};

struct process {
	struct process *next;
	struct thread *threads;
	size_t live_threads;
	int32_t pid;
	int32_t parent_pid;
	char program[LTTCTF_NAME_SIZE];
	uint64_t start_ns; /* of the image, or of our observing it */
	enum origin { ORIGIN_EXEC, ORIGIN_FORK, ORIGIN_UNSEEN } origin;
	bool is_root; /* it was asked for, and not found as a child */
	bool is_hidden; /* it is lttctf's, and matters only for what it forks or executes */
	bool has_ended;
	bool has_executed; /* that is how it ended */
	struct command command;

	struct reach reach;
	uint32_t sessions; /* those that want some event of it */
	uint32_t syscall_sessions; /* those that want some system call of it from the probe */
	struct choice *choices; /* for each event type */
	uint64_t unsampled_ns[LTTCTF_MAX_SESSIONS]; /* since the session's last sample */
	uint64_t resident_due_ns;

	/* follow.c uses these to compare it with /proc. The first two are 0 if unknown. */
	uint64_t start_ticks;
	uint64_t image_mark;
	uint64_t checked_ns;
	bool needs_check;
	bool is_refusal_told;
	bool is_new_cpu_told;
	bool is_detached; /* the kernel has taken its perf events away at an exec */
	bool may_have_gap; /* something may have happened of which no record tells */

	struct remote_space *space; /* NULL until some session wants it */
	struct output *output;
	uint64_t uprobe_serials[LTTCTF_MAX_SESSIONS]; /* the last module that each has looked at */
	struct traced_process *syscalls;
};

extern struct process *all_processes;

/* Both skip what has ended. What is added meanwhile may be skipped too. */
#define FOR_EACH_PROCESS(name)                                                  \
	for (struct process *name = all_processes; name; (name) = (name)->next) \
		if (!(name)->has_ended)
#define FOR_EACH_THREAD(name, owner)                                              \
	for (struct thread *name = (owner)->threads; name; (name) = (name)->next) \
		if (!(name)->has_ended)

/* These find only what has not ended. */
struct process *process_find(int32_t pid);
struct thread *thread_find(int32_t tid);

/* lifecycle.h has the calls that do all that goes with these. */
struct process *process_table_add(int32_t pid);
struct thread *thread_table_add(struct process *process, int32_t tid);
void process_table_mark_ended(struct process *process);
void thread_table_mark_ended(struct thread *thread);

#endif
