/*
 * Finds the blocks of glibc's allocator in a copy of memory, by the headers of its chunks. What
 * does not read as a whole heap is left out, and so counts as the program's own memory.
 */
#ifndef LTTCTF_SCAN_HEAP_H
#define LTTCTF_SCAN_HEAP_H

#include "tools/ctf/model/block-kind.h"
#include "tools/scan/memory.h"

#define CHUNK_HEADER_SIZE 16

/* What malloc() returned, with all of its usable size. */
struct block {
	uint64_t start;
	uint64_t size : 56;
	uint64_t kind : 6; /* enum block_kind */
	uint64_t is_free : 1;
};

/* One heap of an arena, or one chunk that has a mapping to itself. */
struct region {
	struct range range;
	struct block *blocks; /* in order */
	size_t count;
	uint32_t *first_in_part; /* for each 2^shift bytes, the first block to end after their start
				  */
	unsigned int shift;
};

/* Starts as { 0 }. */
struct heap {
	struct region *regions; /* in order */
	size_t count;
	size_t capacity;
	uint64_t mapped_bytes; /* in chunks that have a mapping to themselves */
	bool has_unreadable_part;
};

/* Whether the process has another allocator, and has left glibc's unused. */
bool heap_is_foreign(struct tracee *tracee);

/* Each block that is in use starts as lost. `libc` is where that is loaded. */
void heap_read(struct heap *heap, struct memory *memory, struct range libc);
void heap_free(struct heap *heap);

/* The block in use that holds the address, or NULL. */
struct block *heap_block_at(const struct heap *heap, uint64_t address);

#endif
