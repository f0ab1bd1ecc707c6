#include "liblttctf/process/thread-list.h"

#include <errno.h>
#include <sys/mman.h>

#include "liblttctf/shared/sys.h"

/* A new thread checks at most so many states for a dead owner, so that it starts quickly. */
#define MAX_PROBES 32

LTTCTF_THREAD_LOCAL struct lttctf_thread *lttctf_this_thread;
LTTCTF_THREAD_LOCAL unsigned int lttctf_vfork_depth;
atomic_bool lttctf_is_exiting;

static struct lttctf_thread *threads;
static struct lttctf_thread *last_probed;
static size_t thread_count;

#define FOR_EACH_RING(ring, thread)                                                           \
	for (struct lttctf_thread_ring *ring = (thread)->rings[0];                            \
	     ring < (thread)->rings[0] + (size_t)LTTCTF_MAX_SESSIONS * LTTCTF_NESTING_LEVELS; \
	     ring++)

static bool has_stale_write(const struct lttctf_thread *thread)
{
	return !lttctf_thread_is_current(thread) && lttctf_thread_is_writing(thread);
}

static bool is_free(const struct lttctf_thread *thread, const struct lttctf_owner *new_owner)
{
	const struct lttctf_owner *owner = &thread->owner;
	/* Pairs with the release in lttctf_thread_after_vfork(). */
	int32_t tid = __atomic_load_n(&owner->tid, __ATOMIC_ACQUIRE);

	if (!tid)
		return true;
	/* A vfork() child is freed by its parent, and may not see its parent's PID namespace. */
	if (owner->process_key != new_owner->process_key)
		return false;
	if (tid == new_owner->tid)
		return !has_stale_write(thread);
	return lttctf_sys(SYS_tgkill, owner->pid, tid, 0) == -ESRCH;
}

/* The calling thread's state from an earlier attachment. One from before a fork is not listed. */
static struct lttctf_thread *find_own(void)
{
	struct lttctf_thread *thread = lttctf_this_thread ? threads : NULL;

	while (thread && thread != lttctf_this_thread)
		thread = thread->next;
	return thread && !has_stale_write(thread) ? thread : NULL;
}

static struct lttctf_thread *find_free(const struct lttctf_owner *new_owner)
{
	for (size_t probes = 0; threads && probes < thread_count && probes < MAX_PROBES; probes++) {
		last_probed = last_probed && last_probed->next ? last_probed->next : threads;
		if (is_free(last_probed, new_owner))
			return last_probed;
	}
	return NULL;
}

static struct lttctf_thread *add_thread(void)
{
	struct lttctf_thread *thread = lttctf_map_private(sizeof(*thread));

	if (!thread)
		return NULL;
	thread->epoch = lttctf_fork_page.epoch;
	thread->next = threads;
	/* Finish it before listing it, since a child may be forked meanwhile. */
	atomic_signal_fence(memory_order_seq_cst);
	threads = thread;
	thread_count++;
	return thread;
}

static void request_syncs(struct lttctf_thread *thread)
{
	FOR_EACH_RING(ring, thread)
		lttctf_ring_request_sync(&ring->writer);
}

static void renew(struct lttctf_thread *thread)
{
	FOR_EACH_RING(ring, thread) {
		struct lttctf_ring_writer old = ring->writer;

		/* Clear it first, so that a child forked meanwhile unmaps nothing twice. */
		*ring = (struct lttctf_thread_ring){ 0 };
		lttctf_unmap(old.data, old.size, false);
	}
	thread->no_ring_until_ns = 0;
	thread->epoch = lttctf_fork_page.epoch;
}

struct lttctf_thread *lttctf_threads_claim(const struct lttctf_owner *owner)
{
	struct lttctf_thread *thread = find_own() ?: find_free(owner) ?: add_thread();

	if (!thread)
		return NULL;
	if (!lttctf_thread_is_current(thread))
		renew(thread);
	thread->owner = *owner;
	thread->handle = pthread_self();
	for (int level = 0; level < LTTCTF_NESTING_LEVELS; level++)
		thread->writing[level] = 0;
	/* The new owner may be in another process, which other sessions may track. */
	thread->fast_state = 0;
	FOR_EACH_RING(ring, thread)
		ring->generation = 0;
	request_syncs(thread);
	return thread;
}

/* If the thread is writing a sync record just now, the name changes at its next sub-buffer. */
void lttctf_threads_refresh_name(pthread_t handle)
{
	struct lttctf_lock_guard guard;

	if (!lttctf_fork_page.epoch || !lttctf_lock(&guard))
		return;
	for (struct lttctf_thread *thread = threads; thread; thread = thread->next) {
		if (pthread_equal(thread->handle, handle))
			request_syncs(thread);
	}
	lttctf_unlock(&guard);
}

/* Takes no lock, which an exiting process may never get. Ring entries stay mapped. */
void lttctf_threads_set_exiting(bool is_exiting)
{
	if (!lttctf_fork_page.epoch || lttctf_vfork_depth)
		return;
	lttctf_is_exiting = is_exiting;
	for (struct lttctf_thread *thread = threads; thread; thread = thread->next) {
		FOR_EACH_RING(ring, thread) {
			struct lttctf_ring *entry =
				__atomic_load_n(&ring->writer.shared, __ATOMIC_RELAXED);

			/* Populating fails if the file was truncated, which avoids a SIGBUS. */
			if (entry && ring->writer.is_flight && lttctf_thread_is_current(thread) &&
			    lttctf_populate(entry, sizeof(*entry)))
				entry->has_exited = is_exiting;
		}
	}
}

bool lttctf_thread_is_writing(const struct lttctf_thread *thread)
{
	for (int level = 0; level < LTTCTF_NESTING_LEVELS; level++) {
		if (thread->writing[level])
			return true;
	}
	return false;
}

void lttctf_threads_release_rings(void)
{
	for (struct lttctf_thread *thread = threads; thread; thread = thread->next) {
		FOR_EACH_RING(ring, thread) {
			struct lttctf_ring_writer *writer = &ring->writer;

			if (!ring->session_id)
				continue;
			ring->session_id = 0;
			lttctf_unmap(writer->data, writer->size, true);
			/* mlockall() has just filled the new mapping. */
			lttctf_sys(SYS_munlock, writer->data, writer->size);
			lttctf_sys(SYS_madvise, writer->data, writer->size, MADV_DONTNEED);
			/* Its thread must not wait for a daemon. */
			writer->on_full = LTTCTF_ON_FULL_OVERWRITE;
		}
	}
	lttctf_is_exiting = false;
}

bool lttctf_threads_have_stale_write(void)
{
	const struct lttctf_thread *thread = threads;

	while (thread && !has_stale_write(thread))
		thread = thread->next;
	return thread != NULL;
}

/* The states stay mapped, since the thread that forked still points to its own. */
bool lttctf_threads_drop_inherited(void)
{
	bool any_writing = false;

	while (threads) {
		struct lttctf_thread *thread = threads;
		bool writing = lttctf_thread_is_writing(thread);

		threads = thread->next;
		any_writing |= writing;
		FOR_EACH_RING(ring, thread)
			lttctf_unmap(ring->writer.data, ring->writer.size, writing);
	}
	lttctf_is_exiting = false;
	last_probed = NULL;
	thread_count = 0;
	return any_writing;
}
