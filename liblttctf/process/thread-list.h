/*
 * The list of the threads' states: each one's rings, and which of them it is writing to. A state
 * outlives its thread, and a later thread reuses it with its rings.
 */
#ifndef LTTCTF_PROCESS_THREAD_LIST_H
#define LTTCTF_PROCESS_THREAD_LIST_H

#include <pthread.h>

#include "liblttctf/buffer/lock.h"
#include "liblttctf/buffer/ring.h"

/* A signal handler that interrupts a write uses the rings of the next level. */
#define LTTCTF_NESTING_LEVELS 3

/* Sampled events share these, in the order that they are first reached. */
#define LTTCTF_SAMPLE_COUNTERS 128

struct lttctf_thread_ring {
	struct lttctf_ring_writer writer; /* no ring while its `data` is NULL */
	uint64_t session_id;
	uint64_t generation; /* of the rules that it was last checked against */
	unsigned int stack_depth;
	bool is_untracked; /* under those rules, the session does not want this process */
};

struct lttctf_thread {
	uint64_t epoch;
	/* The stack address of the write under way at each level, or 0. */
	uintptr_t writing[LTTCTF_NESTING_LEVELS];
	/* The fast path serves sites in this state, and writes them to this ring. */
	uint64_t fast_state;
	struct lttctf_thread_ring *fast_ring;

	struct lttctf_owner owner; /* a tid of 0 marks it free */
	pthread_t handle;
	struct lttctf_thread *next;
	uint64_t no_ring_until_ns;
	void *walk_cache; /* used only by the shim */
	uint32_t span_count;
	struct lttctf_thread_ring rings[LTTCTF_MAX_SESSIONS][LTTCTF_NESTING_LEVELS];
	uint32_t samples_to_skip[LTTCTF_SAMPLE_COUNTERS];
	void *usdt_spans; /* used only by the shim */
};

/* Initial-exec, because any other model is slower and may call malloc(). The shim always has it. */
#ifdef LTTCTF_DYNAMIC_TLS
#define LTTCTF_THREAD_LOCAL _Thread_local
#else
#define LTTCTF_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#endif

extern LTTCTF_THREAD_LOCAL struct lttctf_thread *lttctf_this_thread
	__attribute__((visibility("hidden")));
extern LTTCTF_THREAD_LOCAL unsigned int lttctf_vfork_depth; /* not 0 in a vfork() child */
extern atomic_bool lttctf_is_exiting;

/* False in a forked child, for the state that it inherited. */
static inline bool lttctf_thread_is_current(const struct lttctf_thread *thread)
{
	return thread->epoch == atomic_load_explicit(&lttctf_fork_page.epoch, memory_order_relaxed);
}

bool lttctf_thread_is_writing(const struct lttctf_thread *thread);

/* Reuses the state of a dead thread, or adds one. Needs the process lock. May return NULL. */
struct lttctf_thread *lttctf_threads_claim(const struct lttctf_owner *owner);

/* Makes the thread record its name again before its next event. */
void lttctf_threads_refresh_name(pthread_t handle);

/* Tells flight recorders that the process is about to exit or exec, or that its exec has failed. */
void lttctf_threads_set_exiting(bool is_exiting);

/*
 * In a forked child, unmaps the parent's rings. Returns whether one was being written, since that
 * write may resume after a fork() from a signal handler. Needs the process lock.
 */
bool lttctf_threads_drop_inherited(void);

/*
 * Puts scratch memory in the place of every ring, since its thread may be writing just now. The
 * states keep those addresses until they are claimed again. Needs the process lock.
 */
void lttctf_threads_release_rings(void);

/* Whether a write that began in an earlier epoch has yet to end. Needs the process lock. */
bool lttctf_threads_have_stale_write(void);

#endif
