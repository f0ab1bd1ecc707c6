/* A copy of the memory of a process, as far as it can hold pointers. It is untrusted. */
#ifndef LTTCTF_SCAN_MEMORY_H
#define LTTCTF_SCAN_MEMORY_H

#include "tools/attach/tracee.h"

#define WORD sizeof(uint64_t)

#define SCAN_TOO_SLOW "that would have paused it for too long; raise --max-pause"

struct mapping {
	struct range range;
	enum {
		MAPPING_OTHER, /* a device, or a file of lttctf's */
		MAPPING_GUARD,
		MAPPING_READ_ONLY_FILE,
		/* The rest are copied. */
		MAPPING_WRITABLE_FILE,
		MAPPING_ANONYMOUS,
		MAPPING_HEAP, /* that brk() grows */
		MAPPING_STACK, /* of the first thread */
	} kind;
};

/* Pages that follow one another. A page that was never touched is in none. */
struct segment {
	struct range range;
	const uint64_t *words;
};

/* Starts as { 0 }. Both lists are in the order of their addresses. */
struct memory {
	struct mapping *mappings;
	size_t mapping_count;
	size_t mapping_capacity;
	struct segment *segments;
	size_t segment_count;
	size_t segment_capacity;
	const struct segment *latest; /* that was looked up */
	char *copy;
	uint64_t page_size;
	uint64_t size; /* of all segments */
};

/* The threads must be paused. Returns NULL, or why there is no copy, to follow "because". */
const char *memory_copy(struct memory *memory, const struct tracee *tracee, uint64_t deadline_ns);

void memory_free(struct memory *memory);

static inline uint64_t range_end(struct range range)
{
	return range.start + range.size;
}

static inline struct range range_between(uint64_t start, uint64_t end)
{
	return (struct range){ start, end > start ? end - start : 0 };
}

/* Each item starts with a range, and they are in order. Returns the first to end after `address`.
 */
size_t ranges_search(const void *items, size_t count, size_t item_size, uint64_t address);

const struct mapping *memory_mapping_at(const struct memory *memory, uint64_t address);

/* Cuts the next copied words off the front of `rest`, which is aligned. The size is 0 at its end.
 */
struct segment memory_take(struct memory *memory, struct range *rest);

/* 0 if it was not copied. */
uint64_t memory_word(struct memory *memory, uint64_t address);

/* Declares `at`, and points it at each copied word of the range. `part` is for word_address(). */
#define FOR_EACH_WORD(at, part, memory, whole)                                                  \
	for (struct segment part##_rest = { .range = (whole) }, part;                           \
	     (part = memory_take(memory, &part##_rest.range)).range.size;)                      \
		for (const uint64_t *at = part.words; at < part.words + part.range.size / WORD; \
		     at++)

static inline uint64_t word_address(const struct segment *part, const uint64_t *at)
{
	return part->range.start + (uint64_t)(at - part->words) * WORD;
}

#endif
