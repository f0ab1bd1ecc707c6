#include "liblttctf/process/thread.h"

#include <sys/mman.h>

#include "liblttctf/process/journal.h"
#include "liblttctf/process/process.h"
#include "liblttctf/process/shim-hooks.h"
#include "liblttctf/shared/clock.h"
#include "liblttctf/shared/rules.h"
#include "liblttctf/shared/sys.h"

/* Adding a ring costs many system calls, so a thread that failed pauses before it tries again. */
#define RETRY_PAUSE_NS (10 * LTTCTF_NS_PER_MS)

static struct lttctf_thread *claim_thread(int32_t tid)
{
	struct lttctf_owner owner =
		lttctf_vfork_depth ? lttctf_process_add_child() : lttctf_process.identity;
	struct lttctf_thread *thread;

	/* A child whose vfork() began before the attach would leave its state to its parent. */
	if (lttctf_process.is_attached && owner.pid != lttctf_sys(SYS_getpid))
		return NULL;
	owner.tid = tid;
	thread = lttctf_threads_claim(&owner);
	if (thread && lttctf_vfork_depth && &lttctf_shim_hooks)
		lttctf_shim_hooks.record_process(&owner, LTTCTF_ORIGIN_VFORK);
	return thread;
}

static struct lttctf_thread *current_or_null(void)
{
	struct lttctf_thread *thread = lttctf_this_thread;

	return thread && lttctf_thread_is_current(thread) ? thread : NULL;
}

struct lttctf_thread *lttctf_thread_get(void)
{
	struct lttctf_thread *thread = current_or_null();
	struct lttctf_lock_guard guard;

	if (thread || !lttctf_process_lock(&guard))
		return thread;
	/* A signal handler may have claimed one before we got the lock. */
	thread = current_or_null();
	if (!thread)
		thread = claim_thread(guard.tid);
	lttctf_this_thread = thread;
	lttctf_unlock(&guard);
	return thread;
}

static void close_ring(struct lttctf_thread *thread, struct lttctf_thread_ring *ring)
{
	char *data = ring->writer.data;

	thread->fast_state = 0;
	ring->generation = 0;
	ring->session_id = 0;
	ring->writer.limit = NULL;
	/* Clear it first, so that a child forked meanwhile unmaps nothing twice. */
	ring->writer.data = NULL;
	lttctf_unmap(data, ring->writer.size, false);
}

/* Reuses the old ring if its size fits. Its session is over, since a new one has that index. */
static struct lttctf_ring *find_ring(struct lttctf_thread *thread, struct lttctf_thread_ring *ring,
				     const struct lttctf_session_settings *settings, void **data)
{
	struct lttctf_ring_writer *old = &ring->writer;

	thread->fast_state = 0;
	if (old->data)
		lttctf_sys(SYS_madvise, old->data, old->size, MADV_REMOVE);
	if (old->data &&
	    old->size == (uint64_t)settings->sub_buffer_size * settings->sub_buffer_count) {
		*data = old->data;
		return old->shared;
	}
	close_ring(thread, ring);
	return lttctf_file_add_ring(lttctf_process.file, settings, data);
}

static bool replace_ring(struct lttctf_thread *thread, struct lttctf_thread_ring *ring,
			 const struct lttctf_session_settings *settings)
{
	struct lttctf_lock_guard guard;
	struct lttctf_ring *entry = NULL;
	void *data = NULL;

	if (lttctf_monotonic_ns() < thread->no_ring_until_ns || !lttctf_process_lock(&guard))
		return false;
	if (lttctf_thread_is_current(thread))
		entry = find_ring(thread, ring, settings, &data);
	if (entry) {
		lttctf_file_assign_ring(entry, settings, lttctf_process.identity.pid);
		entry->has_exited = lttctf_is_exiting;
		lttctf_ring_init(&ring->writer, entry, data, settings, &thread->owner,
				 &lttctf_process.control->doorbell);
		ring->session_id = settings->id;
	} else {
		thread->no_ring_until_ns = lttctf_monotonic_ns() + RETRY_PAUSE_NS;
	}
	lttctf_unlock(&guard);
	return entry != NULL;
}

struct lttctf_thread_ring *lttctf_thread_open_ring(struct lttctf_thread *thread,
						   unsigned int session, unsigned int level)
{
	struct lttctf_thread_ring *ring = &thread->rings[session][level];
	struct lttctf_session_settings settings;
	uint64_t generation = lttctf_rules_get_session(lttctf_process.control, session, &settings);
	const struct lttctf_process_id process = { thread->owner.pid,
						   lttctf_process.settings.program };

	if (!settings.id)
		return NULL;
	ring->is_untracked =
		!(lttctf_rules_tracking(lttctf_process.control, process) & 1U << session);
	if (!ring->is_untracked && ring->session_id != settings.id &&
	    !replace_ring(thread, ring, &settings)) {
		/* An event of an attachment that is over is no loss to the next. */
		if (!lttctf_process.is_attached || lttctf_thread_is_current(thread))
			lttctf_process_count_lost(1U << session);
		return NULL;
	}
	ring->stack_depth = settings.stack_depth;
	ring->generation = generation;
	return ring;
}

struct lttctf_thread *lttctf_thread_before_vfork(void)
{
	struct lttctf_lock_guard guard;

	/* Otherwise the vfork() child would make the buffer file of a forked parent. */
	if (!lttctf_fork_page.epoch && lttctf_process_lock(&guard))
		lttctf_unlock(&guard);
	lttctf_vfork_depth++;
	return lttctf_this_thread;
}

void lttctf_thread_in_vfork_child(void)
{
	lttctf_this_thread = NULL;
}

void lttctf_thread_after_vfork(struct lttctf_thread *parent, int32_t child_pid)
{
	struct lttctf_thread *child = lttctf_this_thread;
	struct lttctf_lock_guard guard;

	lttctf_this_thread = parent;
	lttctf_vfork_depth--;
	if (child_pid > 0)
		lttctf_lock_reclaim_from(child_pid);
	if (!child || child == parent)
		return;
	if (lttctf_process_lock(&guard)) {
		if (lttctf_thread_is_current(child))
			lttctf_journal_add_child_done(&child->owner);
		lttctf_unlock(&guard);
	}
	/* Pairs with the acquire in is_free(). */
	__atomic_store_n(&child->owner.tid, 0, __ATOMIC_RELEASE);
}
