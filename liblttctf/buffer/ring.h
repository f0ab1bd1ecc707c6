/*
 * The writing side of a ring. It has one writer at a time, which may be killed, or leave by
 * siglongjmp(), at any instruction: `committed` always ends at a whole record, and the next write
 * finds a usable state. Every address comes from private memory, so nothing that another process
 * does to the shared part can make it write elsewhere.
 *
 *	record = lttctf_ring_reserve(writer, size);
 *	if (record) { fill it; lttctf_ring_commit(writer, record, size); }
 */
#ifndef LTTCTF_BUFFER_RING_H
#define LTTCTF_BUFFER_RING_H

#include <stdbool.h>

#include "liblttctf/shared/layout.h"

struct lttctf_ring_writer {
	char *cursor;
	char *_Atomic limit; /* a record that ends by here needs no lttctf_ring_make_room() */
	uint64_t origin; /* the position is origin + cursor */
	struct lttctf_ring *shared;

	char *data;
	uint64_t size;
	uint64_t populated; /* how much of `data` has memory behind it */
	uint64_t seeking; /* unless 0, the position that cursor and origin are being set to */
	uint64_t gave_up_at; /* `consumed` + 1 when a wait last timed out */
	uint32_t sub_buffer_size;
	uint8_t on_full;
	uint8_t clock;
	bool records_cpu;
	bool is_flight;
	bool is_for_other_thread; /* whose name is in `owner` */
	int32_t cpu;
	atomic_bool needs_sync;
	const struct lttctf_owner *owner;
	struct lttctf_doorbell *doorbell;
};

/* Incremented each time that this process has filled a quarter of a ring that overwrites. */
extern _Atomic uint32_t lttctf_overwriting_steps __attribute__((visibility("hidden")));

void lttctf_ring_init(struct lttctf_ring_writer *writer, struct lttctf_ring *shared, void *data,
		      const struct lttctf_session_settings *settings,
		      const struct lttctf_owner *owner, struct lttctf_doorbell *doorbell);

/* Returns false when the event must be dropped, which has then been counted. */
bool lttctf_ring_make_room(struct lttctf_ring_writer *writer, size_t size);

/* Counts events that were dropped before they came to the ring. */
void lttctf_ring_count_lost(struct lttctf_ring_writer *writer, uint64_t count,
			    enum lttctf_loss_cause cause);

/* Makes the writer put a sync record before its next event. Any thread may call it. */
static inline void lttctf_ring_request_sync(struct lttctf_ring_writer *writer)
{
	atomic_store_explicit(&writer->needs_sync, true, memory_order_relaxed);
	atomic_store_explicit(&writer->limit, NULL, memory_order_relaxed);
}

static inline void lttctf_ring_set_cpu(struct lttctf_ring_writer *writer, int32_t cpu)
{
	if (cpu == writer->cpu)
		return;
	lttctf_ring_request_sync(writer);
	atomic_signal_fence(memory_order_seq_cst);
	writer->cpu = cpu;
}

static inline bool lttctf_ring_fits(const struct lttctf_ring_writer *writer, const char *cursor,
				    size_t size)
{
	return (uintptr_t)cursor + size <=
	       (uintptr_t)atomic_load_explicit(&writer->limit, memory_order_relaxed);
}

static inline void *lttctf_ring_reserve(struct lttctf_ring_writer *writer, size_t size)
{
	if (!lttctf_ring_fits(writer, writer->cursor, size) && !lttctf_ring_make_room(writer, size))
		return NULL;
	return writer->cursor;
}

/* For counters that have one writer, and so need no locked instruction. */
static inline void lttctf_increment(_Atomic uint64_t *counter)
{
	atomic_store_explicit(counter, atomic_load_explicit(counter, memory_order_relaxed) + 1,
			      memory_order_relaxed);
}

static inline void lttctf_ring_advance(struct lttctf_ring_writer *writer, char *end)
{
	struct lttctf_ring *shared = writer->shared;
	uint64_t position = writer->origin + (uintptr_t)end;

	/* The order is record, cursor, `committed`, so an abandoned write leaves no hole. */
	atomic_signal_fence(memory_order_seq_cst);
	writer->cursor = end;
	/* Publish the record. Pairs with the acquire in ring_reader_begin(). */
	atomic_store_explicit(&shared->committed, position, memory_order_release);
}

static inline void lttctf_ring_commit(struct lttctf_ring_writer *writer, void *record, size_t size)
{
	lttctf_increment(&writer->shared->events);
	lttctf_ring_advance(writer, (char *)record + size);
}

#endif
