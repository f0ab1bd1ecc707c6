#include "liblttctf/buffer/ring.h"

#include <sys/prctl.h>

#include "liblttctf/shared/clock.h"
#include "liblttctf/shared/doorbell.h"
#include "liblttctf/shared/sys.h"

/* The end of a sub-buffer, and of the populated part, is kept free for a PAD or WRAP. */
#define MARK_SIZE sizeof(struct lttctf_record_head)
#define SYNC_SIZE sizeof(struct lttctf_sync_record)

#define SMALLEST_STEP ((uint64_t)4 << 10)
#define LARGEST_STEP ((uint64_t)64 << 10)

/* A wait times out if the daemon frees no space in any ring, or, much later, none in this one. */
#define IDLE_DAEMON_TIMEOUT_NS (2 * LTTCTF_NS_PER_SECOND)
#define BUSY_DAEMON_TIMEOUT_NS (30 * LTTCTF_NS_PER_SECOND)
#define SLEEP_NS (100 * LTTCTF_NS_PER_MS)

_Atomic uint32_t lttctf_overwriting_steps;

void lttctf_ring_init(struct lttctf_ring_writer *writer, struct lttctf_ring *shared, void *data,
		      const struct lttctf_session_settings *settings,
		      const struct lttctf_owner *owner, struct lttctf_doorbell *doorbell)
{
	*writer = (struct lttctf_ring_writer){
		.cursor = data,
		.origin = -(uintptr_t)data,
		.shared = shared,
		.data = data,
		.size = (uint64_t)settings->sub_buffer_size * settings->sub_buffer_count,
		.sub_buffer_size = settings->sub_buffer_size,
		.on_full = settings->on_full,
		.clock = settings->clock,
		.records_cpu = settings->records_cpu,
		.is_flight = settings->is_flight,
		.owner = owner,
		.doorbell = doorbell,
	};
}

static uint64_t position_of(const struct lttctf_ring_writer *writer)
{
	return writer->origin + (uintptr_t)writer->cursor;
}

static void seek(struct lttctf_ring_writer *writer, uint64_t position)
{
	char *cursor = writer->data + position % writer->size;

	atomic_signal_fence(memory_order_seq_cst);
	writer->seeking = position;
	atomic_signal_fence(memory_order_seq_cst);
	writer->origin = position - (uintptr_t)cursor;
	lttctf_ring_advance(writer, cursor);
	/* Publish the position before overwriting. Pairs with the fence in was_overwritten(). */
	atomic_thread_fence(memory_order_release);
	writer->seeking = 0;
}

static void add_loss_cause(struct lttctf_ring *shared, enum lttctf_loss_cause cause)
{
	uint32_t causes = atomic_load_explicit(&shared->loss_causes, memory_order_relaxed);

	atomic_store_explicit(&shared->loss_causes, causes | cause, memory_order_relaxed);
}

void lttctf_ring_count_lost(struct lttctf_ring_writer *writer, uint64_t count,
			    enum lttctf_loss_cause cause)
{
	_Atomic uint64_t *discarded = &writer->shared->discarded;

	lttctf_ring_request_sync(writer);
	add_loss_cause(writer->shared, cause);
	atomic_store_explicit(discarded, *discarded + count, memory_order_relaxed);
}

static bool discard(struct lttctf_ring_writer *writer, enum lttctf_loss_cause cause)
{
	lttctf_ring_count_lost(writer, 1, cause);
	return false;
}

/* The steps grow with use, so a thread that emits little uses little memory. */
static bool populate_to(struct lttctf_ring_writer *writer, uint64_t offset)
{
	uint64_t step = writer->populated < LARGEST_STEP ? writer->populated : LARGEST_STEP;
	uint64_t end = writer->populated + step;

	if (offset <= writer->populated)
		return true;
	end = lttctf_round_up(end > offset ? end : offset, SMALLEST_STEP);
	if (end > writer->size)
		end = writer->size;
	if (!lttctf_populate(writer->data + writer->populated, end - writer->populated))
		return false;
	writer->populated = end;
	return true;
}

static uint64_t consumed_of(const struct lttctf_ring_writer *writer)
{
	/* Pairs with the store in ring_reader_release(): the reader is done with these bytes. */
	return atomic_load(&writer->shared->consumed);
}

/* Whether the sub-buffer at the cursor is free. */
static bool has_room(const struct lttctf_ring_writer *writer)
{
	return writer->on_full == LTTCTF_ON_FULL_OVERWRITE ||
	       position_of(writer) + writer->sub_buffer_size - consumed_of(writer) <= writer->size;
}

static void sleep_unless_room(struct lttctf_ring_writer *writer)
{
	static const struct timespec timeout = { .tv_nsec = SLEEP_NS };
	struct lttctf_ring *shared = writer->shared;
	uint32_t releases = atomic_load(&shared->releases);

	/* Pairs with ring_reader_release(): either it sees us waiting, or we see the room. */
	atomic_store(&shared->waiting, 1);
	if (!has_room(writer))
		lttctf_sys(SYS_futex, &shared->releases, FUTEX_WAIT, releases, &timeout);
	atomic_store_explicit(&shared->waiting, 0, memory_order_relaxed);
}

static bool wait_for_room(struct lttctf_ring_writer *writer)
{
	uint64_t idle_ns = 0;
	uint64_t waited_ns = 0;

	if (writer->gave_up_at == consumed_of(writer) + 1)
		return false;
	while (!has_room(writer)) {
		uint32_t progress = writer->doorbell->progress;
		uint64_t start = lttctf_monotonic_ns();
		uint64_t slept_ns;

		if (idle_ns >= IDLE_DAEMON_TIMEOUT_NS || waited_ns >= BUSY_DAEMON_TIMEOUT_NS) {
			writer->gave_up_at = consumed_of(writer) + 1;
			return false;
		}
		sleep_unless_room(writer);
		/* Time spent stopped or frozen, perhaps along with the daemon, does not count. */
		slept_ns = lttctf_monotonic_ns() - start;
		slept_ns = slept_ns < SLEEP_NS ? slept_ns : SLEEP_NS;
		waited_ns += slept_ns;
		idle_ns = progress == writer->doorbell->progress ? idle_ns + slept_ns : 0;
	}
	return true;
}

/* If no more memory can be had, the ring wraps early and uses only the part that it has. */
static void close_sub_buffer(struct lttctf_ring_writer *writer, size_t next_need)
{
	struct lttctf_record_head *mark = (void *)writer->cursor;
	uint64_t position = position_of(writer);
	uint64_t next = lttctf_round_up(position, writer->sub_buffer_size);
	bool has_memory = populate_to(writer, next % writer->size + next_need);

	/* Tell the reader that a part which is all zeros was skipped, and not wiped. */
	if (!has_memory)
		add_loss_cause(writer->shared, LTTCTF_LOSS_NO_MEMORY);
	mark->size = MARK_SIZE;
	mark->id = has_memory ? LTTCTF_RECORD_PAD : LTTCTF_RECORD_WRAP;
	seek(writer, has_memory ? next : position - position % writer->size + writer->size);
	if (writer->on_full == LTTCTF_ON_FULL_OVERWRITE &&
	    (next % (writer->size / 4) < writer->sub_buffer_size || !has_memory))
		atomic_fetch_add_explicit(&lttctf_overwriting_steps, 1, memory_order_relaxed);
	if (!writer->is_flight)
		lttctf_doorbell_ring(writer->doorbell);
}

static void write_sync(struct lttctf_ring_writer *writer)
{
	struct lttctf_sync_record *sync = (void *)writer->cursor;

	*sync = (struct lttctf_sync_record){
		.head = { .size = SYNC_SIZE, .id = LTTCTF_RECORD_SYNC },
		.position = position_of(writer),
		.events = atomic_load_explicit(&writer->shared->events, memory_order_relaxed),
		.discarded = atomic_load_explicit(&writer->shared->discarded, memory_order_relaxed),
		.owner = *writer->owner,
		.cpu = writer->cpu,
	};
	if (!writer->is_for_other_thread)
		lttctf_sys(SYS_prctl, PR_GET_NAME, sync->owner.thread_name);
	lttctf_ring_advance(writer, (char *)(sync + 1));
	writer->needs_sync = false;
}

static void set_limit(struct lttctf_ring_writer *writer)
{
	uint64_t offset = writer->cursor - writer->data;
	uint64_t end = lttctf_round_up(offset, writer->sub_buffer_size);

	end = (end < writer->populated ? end : writer->populated) - MARK_SIZE;
	/* A record that is too large must never fit, or nothing would refuse it. */
	if (end > offset + LTTCTF_MAX_RECORD_SIZE)
		end = offset + LTTCTF_MAX_RECORD_SIZE;
	atomic_signal_fence(memory_order_seq_cst);
	writer->limit = writer->data + end;
}

bool lttctf_ring_make_room(struct lttctf_ring_writer *writer, size_t size)
{
	size_t need_at_start = SYNC_SIZE + size + MARK_SIZE;
	uint64_t offset;
	uint64_t used;
	bool needs_sync = writer->needs_sync;

	atomic_store_explicit(&writer->limit, NULL, memory_order_relaxed);
	if (writer->seeking)
		seek(writer, writer->seeking);
	if (size > LTTCTF_MAX_RECORD_SIZE || need_at_start > writer->sub_buffer_size)
		return discard(writer, LTTCTF_LOSS_OVERSIZED);

	offset = writer->cursor - writer->data;
	used = offset & (writer->sub_buffer_size - 1);
	if (used) {
		size_t need = needs_sync ? need_at_start : size + MARK_SIZE;

		if (used + need > writer->sub_buffer_size || !populate_to(writer, offset + need)) {
			close_sub_buffer(writer, need_at_start);
			used = 0;
		}
	}
	if (!used) {
		if (!has_room(writer)) {
			if (writer->on_full != LTTCTF_ON_FULL_WAIT)
				return discard(writer, LTTCTF_LOSS_FULL);
			if (!wait_for_room(writer))
				return discard(writer, LTTCTF_LOSS_STALLED);
		}
		if (!populate_to(writer, writer->cursor - writer->data + need_at_start))
			return discard(writer, LTTCTF_LOSS_NO_MEMORY);
	}
	if (!used || needs_sync)
		write_sync(writer);
	set_limit(writer);
	return true;
}
