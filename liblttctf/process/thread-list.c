#include "liblttctf/process/thread-list.h"

#include <errno.h>

#include "liblttctf/shared/sys.h"

/* How many owners a new thread asks after, so that thousands of live ones do not slow it down. */
#define MOST_PROBES 32

LTTCTF_THREAD_LOCAL struct lttctf_thread *lttctf_this_thread;
LTTCTF_THREAD_LOCAL unsigned int lttctf_vfork_depth;
atomic_bool lttctf_is_exiting;

static struct lttctf_thread *threads;
static struct lttctf_thread *last_probed;
static size_t thread_count;

#define FOR_EACH_LANE(lane, thread)                                                           \
	for (struct lttctf_lane *lane = (thread)->lanes[0];                                   \
	     lane < (thread)->lanes[0] + (size_t)LTTCTF_MAX_SESSIONS * LTTCTF_NESTING_LEVELS; \
	     lane++)

static bool is_vacant(const struct lttctf_thread *thread, const struct lttctf_owner *claimant)
{
	const struct lttctf_owner *owner = &thread->owner;
	/* Pairs with the release in lttctf_thread_after_vfork(). */
	int32_t tid = __atomic_load_n(&owner->tid, __ATOMIC_ACQUIRE);

	if (!tid)
		return true;
	/* A vfork() child is freed by its parent, and may not see its parent's PID namespace. */
	if (owner->process_key != claimant->process_key)
		return false;
	return tid == claimant->tid || lttctf_sys(SYS_tgkill, owner->pid, tid, 0) == -ESRCH;
}

static struct lttctf_thread *find_vacant(const struct lttctf_owner *claimant)
{
	for (size_t probes = 0; probes < thread_count && probes < MOST_PROBES; probes++) {
		last_probed = last_probed && last_probed->next ? last_probed->next : threads;
		if (is_vacant(last_probed, claimant))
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
	/* Whole before it is listed, for the sake of a child forked meanwhile. */
	atomic_signal_fence(memory_order_seq_cst);
	threads = thread;
	thread_count++;
	return thread;
}

static void request_syncs(struct lttctf_thread *thread)
{
	FOR_EACH_LANE(lane, thread)
		lttctf_ring_request_sync(&lane->writer);
}

struct lttctf_thread *lttctf_threads_claim(const struct lttctf_owner *owner)
{
	struct lttctf_thread *thread = find_vacant(owner) ?: add_thread();

	if (!thread)
		return NULL;
	thread->owner = *owner;
	thread->handle = pthread_self();
	for (int level = 0; level < LTTCTF_NESTING_LEVELS; level++)
		thread->writing[level] = 0;
	/* The new owner may be of another process, which sessions track or not on its own. */
	thread->fast_state = 0;
	FOR_EACH_LANE(lane, thread)
		lane->generation = 0;
	request_syncs(thread);
	return thread;
}

/* Another thread may be preparing its ring just now. It then notices at its next sub-buffer. */
void lttctf_thread_note_rename(pthread_t handle)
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

/* With no lock, which a process on its way out may never get. Ring entries stay mapped. */
void lttctf_threads_note_leaving(bool is_leaving)
{
	if (!lttctf_fork_page.epoch || lttctf_vfork_depth)
		return;
	lttctf_is_exiting = is_leaving;
	for (struct lttctf_thread *thread = threads; thread; thread = thread->next) {
		FOR_EACH_LANE(lane, thread) {
			struct lttctf_ring *ring =
				__atomic_load_n(&lane->writer.shared, __ATOMIC_RELAXED);

			/* Backing it again fails if the file was cut, and spares us a SIGBUS. */
			if (ring && lane->writer.is_flight && lttctf_populate(ring, sizeof(*ring)))
				ring->has_exited = is_leaving;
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

/* The states themselves stay: the thread that forked still points to its own. */
bool lttctf_threads_disown(void)
{
	bool any_writing = false;

	while (threads) {
		struct lttctf_thread *thread = threads;
		bool writing = lttctf_thread_is_writing(thread);

		threads = thread->next;
		any_writing |= writing;
		FOR_EACH_LANE(lane, thread)
			lttctf_unmap(lane->writer.data, lane->writer.size, writing);
	}
	lttctf_is_exiting = false;
	last_probed = NULL;
	thread_count = 0;
	return any_writing;
}
