#include "liblttctf/process/thread.h"

#include <errno.h>
#include <sys/mman.h>

#include "liblttctf/process/journal.h"
#include "liblttctf/process/process.h"
#include "liblttctf/process/shim-hooks.h"
#include "liblttctf/shared/clock.h"
#include "liblttctf/shared/rules.h"
#include "liblttctf/shared/sys.h"

/* How many owners a new thread asks after, so that thousands of live ones do not slow it down. */
#define MOST_PROBES 32

/* Asking for a ring takes many system calls, so a thread that was refused pauses. */
#define RETRY_PAUSE_NS (10 * LTTCTF_NS_PER_MS)

LTTCTF_THREAD_LOCAL struct lttctf_thread *lttctf_this_thread;
static LTTCTF_THREAD_LOCAL unsigned int vfork_depth;

static struct lttctf_thread *threads;
static struct lttctf_thread *last_probed;
static size_t thread_count;
static atomic_bool has_exited;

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

static struct lttctf_thread *claim_thread(int32_t tid)
{
	struct lttctf_owner owner =
		vfork_depth ? lttctf_process_admit_guest() : lttctf_process.identity;
	struct lttctf_thread *thread;

	owner.tid = tid;
	thread = find_vacant(&owner);
	if (!thread)
		thread = add_thread();
	if (!thread)
		return NULL;
	thread->owner = owner;
	thread->handle = pthread_self();
	if (vfork_depth && &lttctf_shim)
		lttctf_shim.introduce(&owner, LTTCTF_BIRTH_VFORK);
	for (int level = 0; level < LTTCTF_NESTING_LEVELS; level++)
		thread->writing[level] = 0;
	/* The new owner may be of another process, which sessions track or not on its own. */
	thread->fast_state = 0;
	FOR_EACH_LANE(lane, thread)
		lane->generation = 0;
	request_syncs(thread);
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
	/* A signal handler may have come first. */
	thread = current_or_null();
	if (!thread)
		thread = claim_thread(guard.tid);
	lttctf_this_thread = thread;
	lttctf_unlock(&guard);
	return thread;
}

static void close_lane(struct lttctf_thread *thread, struct lttctf_lane *lane)
{
	char *data = lane->writer.data;

	thread->fast_state = 0;
	lane->generation = 0;
	lane->session_id = 0;
	lane->writer.limit = NULL;
	/* Forgotten first, so that a child forked meanwhile unmaps nothing twice. */
	lane->writer.data = NULL;
	lttctf_unmap(data, lane->writer.size, false);
}

/* The lane's old ring is of a session that is over, or its place would not have a new one. */
static struct lttctf_ring *find_ring(struct lttctf_thread *thread, struct lttctf_lane *lane,
				     const struct lttctf_session_settings *settings, void **data)
{
	struct lttctf_ring_writer *old = &lane->writer;

	thread->fast_state = 0;
	if (old->data)
		lttctf_sys(SYS_madvise, old->data, old->size, MADV_REMOVE);
	if (old->data &&
	    old->size == (uint64_t)settings->sub_buffer_size * settings->sub_buffer_count) {
		*data = old->data;
		return old->shared;
	}
	close_lane(thread, lane);
	return lttctf_file_add_ring(lttctf_process.file, settings, data);
}

static bool replace_ring(struct lttctf_thread *thread, struct lttctf_lane *lane,
			 const struct lttctf_session_settings *settings)
{
	struct lttctf_lock_guard guard;
	struct lttctf_ring *ring = NULL;
	void *data = NULL;

	if (lttctf_monotonic_ns() < thread->no_ring_until_ns || !lttctf_process_lock(&guard))
		return false;
	if (lttctf_thread_is_current(thread))
		ring = find_ring(thread, lane, settings, &data);
	if (ring) {
		lttctf_file_name_ring(ring, settings, lttctf_process.identity.pid);
		ring->has_exited = has_exited;
		lttctf_ring_init(&lane->writer, ring, data, settings, &thread->owner,
				 &lttctf_process.control->doorbell);
		lane->session_id = settings->id;
	} else {
		thread->no_ring_until_ns = lttctf_monotonic_ns() + RETRY_PAUSE_NS;
	}
	lttctf_unlock(&guard);
	return ring != NULL;
}

struct lttctf_lane *lttctf_thread_open_lane(struct lttctf_thread *thread, unsigned int session,
					    unsigned int level)
{
	struct lttctf_lane *lane = &thread->lanes[session][level];
	struct lttctf_session_settings settings;
	uint64_t generation = lttctf_rules_get_session(lttctf_process.control, session, &settings);
	const struct lttctf_subject subject = { thread->owner.pid,
						lttctf_process.settings.program };

	if (!settings.id)
		return NULL;
	lane->is_untracked =
		!(lttctf_rules_tracking(lttctf_process.control, subject) & 1U << session);
	if (!lane->is_untracked && lane->session_id != settings.id &&
	    !replace_ring(thread, lane, &settings)) {
		lttctf_process_count_lost(1U << session);
		return NULL;
	}
	lane->stack_depth = settings.stack_depth;
	lane->generation = generation;
	return lane;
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
	if (!lttctf_fork_page.epoch || vfork_depth)
		return;
	has_exited = is_leaving;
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
	has_exited = false;
	last_probed = NULL;
	thread_count = 0;
	return any_writing;
}

struct lttctf_thread *lttctf_thread_before_vfork(void)
{
	struct lttctf_lock_guard guard;

	/* Otherwise the vfork() child would make the buffer file of a forked parent. */
	if (!lttctf_fork_page.epoch && lttctf_process_lock(&guard))
		lttctf_unlock(&guard);
	vfork_depth++;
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
	vfork_depth--;
	if (child_pid > 0)
		lttctf_lock_reclaim_from(child_pid);
	if (!child || child == parent)
		return;
	if (lttctf_process_lock(&guard)) {
		lttctf_journal_add_farewell(&child->owner);
		lttctf_unlock(&guard);
	}
	/* Pairs with the acquire in is_vacant(). */
	__atomic_store_n(&child->owner.tid, 0, __ATOMIC_RELEASE);
}
