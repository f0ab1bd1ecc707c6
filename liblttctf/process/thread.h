/* Gives the calling thread its state and its rings, also across vfork(). */
#ifndef LTTCTF_PROCESS_THREAD_H
#define LTTCTF_PROCESS_THREAD_H

#include "liblttctf/process/thread-list.h"

/* Returns the calling thread's state, or NULL if it can have none. */
struct lttctf_thread *lttctf_thread_get(void);

/*
 * Brings the thread's ring up to date with the rules. Returns NULL if the session is gone, or if no
 * ring can be made; the event has then been counted as lost.
 */
struct lttctf_thread_ring *lttctf_thread_open_ring(struct lttctf_thread *thread,
						   unsigned int session, unsigned int level);

/*
 * A vfork() child runs on its parent's memory. Call these around the system call, with signals
 * blocked, to give the child's events to the child.
 */
struct lttctf_thread *lttctf_thread_before_vfork(void);
void lttctf_thread_in_vfork_child(void);
void lttctf_thread_after_vfork(struct lttctf_thread *parent, int32_t child_pid);

#endif
