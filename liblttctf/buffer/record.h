/* Lays an event out as a record. */
#ifndef LTTCTF_BUFFER_RECORD_H
#define LTTCTF_BUFFER_RECORD_H

#include <string.h>

#include "liblttctf/shared/site-state.h"

struct lttctf_event {
	uint64_t head;
	const uint64_t *slots;
	uint64_t string_slots;
	uint64_t list_slots;
	/* Measured before the copy, so a string that changes meanwhile shifts nothing. */
	uint32_t lengths[LTTCTF_MAX_FIELDS];
	size_t size; /* without a stack */
};

/* The site must be registered. */
void lttctf_event_measure(struct lttctf_event *event, const struct lttctf_site *site,
			  const uint64_t *slots);

/* With a `stack`, the record takes one slot more. */
void lttctf_event_write(const struct lttctf_event *event, struct lttctf_event_record *record,
			uint64_t time, const uint32_t *stack);

/* Writes the head, the time and the slots, which is all of an event that has no strings. */
static inline __attribute__((always_inline)) void
lttctf_record_fill(struct lttctf_event_record *record, uint64_t head, const uint64_t *slots,
		   uint64_t time)
{
	size_t count = ((uint32_t)head - sizeof(*record)) / sizeof(*slots);

	memcpy(&record->head, &head, sizeof(head));
	record->time = time;
	/* Copy slot by slot: a wider load would stall on the caller's separate stores. */
	for (size_t i = 0; i < count; i++)
		record->slots[i] = ((const volatile uint64_t *)slots)[i];
}

/* Call it after lttctf_record_fill(). The stack's id goes in one more slot. */
static inline void lttctf_record_add_stack(struct lttctf_event_record *record, uint64_t head,
					   uint64_t stack)
{
	memcpy((char *)record + (uint32_t)head, &stack, sizeof(stack));
	record->head.size = (uint32_t)head + sizeof(stack);
	record->head.id = head >> 32 | LTTCTF_ID_WITH_STACK;
}

#endif
