/* Follows pointers from the roots, and so gives each block of a heap its kind. */
#ifndef LTTCTF_SCAN_MARK_H
#define LTTCTF_SCAN_MARK_H

#include "tools/scan/heap.h"

/* Starts with its first two members. */
struct marker {
	struct heap *heap;
	struct memory *memory;
	struct block **pending; /* their kinds have changed since their words were followed */
	size_t count;
	size_t capacity;
};

void mark_from_register(struct marker *marker, uint64_t value);

/* In `is_libc`'s data, the address of a chunk's header is the allocator's and no pointer. */
void mark_from_range(struct marker *marker, struct range range, bool is_libc);

/* Call it after the last root. */
void mark_finish(struct marker *marker);

#endif
