/*
 * A chunk starts with two words: the size of the chunk before it, which that one may use for data,
 * and its own size and flags. glibc's malloc/malloc.c and malloc/arena.c describe the rest.
 */
#include "tools/scan/heap.h"

#include <string.h>

#include "tools/common/alloc.h"
#include "tools/common/procfs.h"

#define PREVIOUS_IS_IN_USE 1
#define IS_MAPPED 2
#define FLAGS UINT64_C(7)
#define ALIGNMENT UINT64_C(16)
#define SMALLEST_CHUNK 32
#define USUAL_SMALLEST_MAPPED (128 << 10)

/* The heaps of other arenas than the main one are aligned to this, and start with these words. */
#define HEAP_ALIGNMENT ((uint64_t)64 << 20)
enum { HEAP_ARENA, HEAP_PREVIOUS, HEAP_SIZE, HEAP_ACCESSIBLE_SIZE };
#define LARGEST_HEAP_HEADER 64

/* Releases differ in the size of an arena. Its word `top` follows the fast bins. */
#define SMALLEST_ARENA 2048
#define LARGEST_ARENA 2304
#define FAST_BINS 10
#define CACHE_BINS 64

static uint64_t size_word(struct memory *memory, uint64_t chunk)
{
	return memory_word(memory, chunk + WORD);
}

static uint64_t size_of_bin(uint64_t bin)
{
	return SMALLEST_CHUNK + bin * ALIGNMENT;
}

static void add_region(struct heap *heap, struct region region)
{
	size_t part_count, at = 0;

	while (region.range.size >> region.shift > region.count)
		region.shift++;
	part_count = (region.range.size >> region.shift) + 2;
	region.first_in_part = xcalloc(part_count, sizeof(uint32_t));
	for (size_t part = 0; part < part_count; part++) {
		uint64_t start = region.range.start + (part << region.shift);

		while (at + 1 < region.count && region.blocks[at + 1].start <= start)
			at++;
		region.first_in_part[part] = (uint32_t)at;
	}
	heap->regions = xgrow(heap->regions, &heap->capacity, heap->count + 1, sizeof(region));
	heap->regions[heap->count++] = region;
}

struct block *heap_block_at(const struct heap *heap, uint64_t address)
{
	size_t at = ranges_search(heap->regions, heap->count, sizeof(struct region), address);
	const struct region *region = heap->regions + at;
	const uint32_t *part;
	size_t low, high;

	if (at == heap->count || address < region->range.start)
		return NULL;
	part = &region->first_in_part[(address - region->range.start) >> region->shift];
	for (low = part[0], high = part[1]; low < high;) {
		size_t middle = (low + high + 1) / 2;

		if (region->blocks[middle].start <= address)
			low = middle;
		else
			high = middle - 1;
	}
	return address - region->blocks[low].start < region->blocks[low].size &&
			       !region->blocks[low].is_free ?
		       &region->blocks[low] :
		       NULL;
}

/*
 * The last chunk is the free top, which reaches the end; or a fence of two headers, where the arena
 * has gone on elsewhere. Returns where the chunks stop, or 0 if they are no chunks.
 */
static uint64_t walk_chunks(struct memory *memory, struct range chunks, struct region *region)
{
	uint64_t word = size_word(memory, chunks.start);
	size_t capacity = 0;

	if (!(word & PREVIOUS_IS_IN_USE))
		return 0;
	for (uint64_t at = chunks.start; region->count < UINT32_MAX;) {
		uint64_t size = word & ~FLAGS;
		uint64_t left = range_end(chunks) - at;

		if (size < SMALLEST_CHUNK && region->count && size % ALIGNMENT == 0 &&
		    (left <= SMALLEST_CHUNK ||
		     (size && (size_word(memory, at + size) & ~FLAGS) == size)))
			return left <= SMALLEST_CHUNK ? range_end(chunks) : at + 2 * size;
		if ((word & IS_MAPPED) || size % ALIGNMENT || size < SMALLEST_CHUNK || size > left)
			return 0;
		word = size < left ? size_word(memory, at + size) : 0;
		region->blocks =
			xgrow(region->blocks, &capacity, region->count + 1, sizeof(struct block));
		region->blocks[region->count++] =
			(struct block){ at + CHUNK_HEADER_SIZE, size - WORD, BLOCK_LOST,
					.is_free = !(word & PREVIOUS_IS_IN_USE) };
		at += size;
		if (size == left)
			return at;
	}
	return 0;
}

/* `whole` has the headers too, and what the arena has yet to use. */
static bool add_heap(struct heap *heap, struct memory *memory, struct range whole,
		     struct range chunks)
{
	struct region region = { .range = whole };
	uint64_t end = walk_chunks(memory, chunks, &region);

	if (!end) {
		free(region.blocks);
		return false;
	}
	/* The program has called sbrk() itself. */
	if (end < range_end(chunks))
		region.range = range_between(whole.start, end);
	add_region(heap, region);
	return true;
}

static bool add_arena_heap(struct heap *heap, struct memory *memory, uint64_t start)
{
	uint64_t arena = memory_word(memory, start + HEAP_ARENA * WORD);
	uint64_t size = memory_word(memory, start + HEAP_SIZE * WORD);
	struct range whole = { start, memory_word(memory, start + HEAP_ACCESSIBLE_SIZE * WORD) };
	uint64_t first = start + arena % HEAP_ALIGNMENT;

	if (start % HEAP_ALIGNMENT || first == start || first > start + LARGEST_HEAP_HEADER ||
	    !size || size > whole.size || whole.size > HEAP_ALIGNMENT ||
	    (size | whole.size) % memory->page_size)
		return false;
	for (uint64_t skip = first == arena ? SMALLEST_ARENA : 0;
	     skip <= (first == arena ? LARGEST_ARENA : 0); skip += ALIGNMENT) {
		if (add_heap(heap, memory, whole, range_between(first + skip, start + size)))
			return true;
	}
	heap->has_unreadable_part = true;
	return false;
}

/* mprotect() and madvise() split a mapping. */
static bool is_all_anonymous(const struct memory *memory, struct range range)
{
	for (uint64_t at = range.start; range_has(range, at);) {
		const struct mapping *mapping = memory_mapping_at(memory, at);

		if (!mapping ||
		    (mapping->kind != MAPPING_ANONYMOUS && mapping->kind != MAPPING_GUARD))
			return false;
		at = range_end(mapping->range);
	}
	return true;
}

/* For an aligned block there is a second header, whose first word is its offset. */
static uint64_t find_mapped_header(struct memory *memory, struct range whole)
{
	for (uint64_t alignment = 2 * ALIGNMENT; alignment < whole.size; alignment *= 2) {
		uint64_t offset = -(whole.start + CHUNK_HEADER_SIZE) % alignment;

		offset += offset < SMALLEST_CHUNK ? alignment : 0;
		if (memory_word(memory, whole.start + offset) == offset &&
		    (size_word(memory, whole.start + offset) + offset) % memory->page_size ==
			    IS_MAPPED)
			return whole.start + offset;
	}
	return whole.start;
}

static void add_mapped_chunk(struct heap *heap, struct memory *memory, uint64_t start,
			     uint64_t smallest)
{
	uint64_t word = size_word(memory, start);
	struct region region = { { start, word & ~FLAGS }, .count = 1 };
	uint64_t header;

	if (memory_word(memory, start) || word % memory->page_size != IS_MAPPED ||
	    word == IS_MAPPED || word < smallest || word > INT64_MAX)
		return;
	header = find_mapped_header(memory, region.range);
	region.range.size = header - start + (size_word(memory, header) & ~FLAGS);
	if (range_end(region.range) <= header + CHUNK_HEADER_SIZE ||
	    !is_all_anonymous(memory, region.range))
		return;
	region.blocks = xcalloc(1, sizeof(struct block));
	*region.blocks = (struct block){ header + CHUNK_HEADER_SIZE,
					 range_end(region.range) - header - CHUNK_HEADER_SIZE,
					 .kind = BLOCK_LOST };
	add_region(heap, region);
	heap->mapped_bytes += region.range.size;
}

static uint64_t end_of_regions(const struct heap *heap)
{
	return heap->count ? range_end(heap->regions[heap->count - 1].range) : 0;
}

/* The kernel joins mappings that lie side by side, so any page may be the first of a region. */
static void search_mapping(struct heap *heap, struct memory *memory, struct range rest,
			   uint64_t smallest_mapped)
{
	for (struct segment part; (part = memory_take(memory, &rest)).range.size;) {
		for (uint64_t at = part.range.start; range_has(part.range, at);
		     at += memory->page_size) {
			if (at >= end_of_regions(heap) && !add_arena_heap(heap, memory, at))
				add_mapped_chunk(heap, memory, at, smallest_mapped);
		}
	}
}

static void find_regions(struct heap *heap, struct memory *memory, uint64_t smallest_mapped)
{
	heap_free(heap);
	for (size_t i = 0; i < memory->mapping_count; i++) {
		struct range range = memory->mappings[i].range;

		if (memory->mappings[i].kind == MAPPING_ANONYMOUS)
			search_mapping(heap, memory, range, smallest_mapped);
		if (memory->mappings[i].kind != MAPPING_HEAP)
			continue;
		while (i + 1 < memory->mapping_count &&
		       memory->mappings[i + 1].kind == MAPPING_HEAP)
			range.size += memory->mappings[++i].range.size;
		heap->has_unreadable_part |= !add_heap(heap, memory, range, range);
	}
}

/* Any two words may look like the header of a mapped chunk, but glibc keeps the sum of the real. */
static bool are_mapped_chunks_real(const struct heap *heap, struct memory *memory,
				   struct range libc)
{
	FOR_EACH_WORD(word, part, memory, libc)
	{
		if (*word == heap->mapped_bytes)
			return true;
	}
	return !heap->mapped_bytes;
}

/* A list of freed chunks that still look used. A link is the address `offset` before a block. */
struct free_list {
	uint64_t first;
	uint64_t chunk_size;
	uint64_t offset;
};

/* Returns its length, or -1 if it is no such list. From glibc 2.32 on, the links are masked. */
static int64_t follow_list(const struct heap *heap, struct memory *memory, struct free_list list,
			   uint64_t limit, bool frees)
{
	uint64_t length = 0;

	for (uint64_t link = list.first; link; length++) {
		struct block *block = heap_block_at(heap, link + list.offset);
		uint64_t unmasked;

		if (length == limit || !block || block->start != link + list.offset ||
		    block->size != list.chunk_size - WORD)
			return -1;
		block->is_free = frees;
		link = memory_word(memory, block->start);
		unmasked = link ^ block->start >> 12;
		if (link && (!unmasked || heap_block_at(heap, unmasked + list.offset)))
			link = unmasked;
	}
	return (int64_t)length;
}

/* A thread's cache is a block of counts, which had one byte before glibc 2.30, and then lists. */
static void free_if_cache(const struct heap *heap, struct memory *memory, const struct block *block)
{
	uint64_t count_size = block->size / CACHE_BINS - WORD;

	if (block->is_free || block->size % CACHE_BINS != WORD || count_size - 1 > 1)
		return;
	for (int frees = 0; frees < 2; frees++) {
		for (uint64_t bin = 0; bin < CACHE_BINS; bin++) {
			uint64_t at = block->start + bin * count_size;
			uint64_t count = memory_word(memory, at) >> at % WORD * 8 &
					 ((1U << count_size * 8) - 1);
			struct free_list list = {
				memory_word(memory,
					    block->start + CACHE_BINS * count_size + bin * WORD),
				.chunk_size = size_of_bin(bin)
			};

			if (follow_list(heap, memory, list, count, frees) != (int64_t)count)
				return;
		}
	}
}

/* `place` holds an arena. Only its word `top` has the address of the last chunk of a heap. */
static void free_fast_bins(const struct heap *heap, struct memory *memory, struct range place)
{
	FOR_EACH_WORD(word, part, memory, place)
	{
		size_t at = ranges_search(heap->regions, heap->count, sizeof(struct region), *word);
		const struct region *region = heap->regions + at;

		if (at == heap->count ||
		    region->blocks[region->count - 1].start != *word + CHUNK_HEADER_SIZE)
			continue;
		for (uint64_t bin = 0; bin < FAST_BINS; bin++) {
			uint64_t first = memory_word(memory, word_address(&part, word) -
								     (FAST_BINS - bin) * WORD);

			follow_list(
				heap, memory,
				(struct free_list){ first, size_of_bin(bin), CHUNK_HEADER_SIZE },
				UINT64_MAX, true);
		}
	}
}

void heap_read(struct heap *heap, struct memory *memory, struct range libc)
{
	find_regions(heap, memory, 0);
	if (!are_mapped_chunks_real(heap, memory, libc))
		find_regions(heap, memory, USUAL_SMALLEST_MAPPED);
	if (!are_mapped_chunks_real(heap, memory, libc)) {
		find_regions(heap, memory, UINT64_MAX);
		heap->has_unreadable_part = true;
	}
	free_fast_bins(heap, memory, libc);
	for (struct region *region = heap->regions; region < heap->regions + heap->count;
	     region++) {
		if (region->blocks->start - region->range.start > SMALLEST_ARENA &&
		    region->range.start % HEAP_ALIGNMENT == 0)
			free_fast_bins(heap, memory,
				       (struct range){ region->range.start, SMALLEST_ARENA });
		for (size_t i = 0; i < region->count; i++)
			free_if_cache(heap, memory, &region->blocks[i]);
	}
}

void heap_free(struct heap *heap)
{
	for (size_t i = 0; i < heap->count; i++) {
		free(heap->regions[i].blocks);
		free(heap->regions[i].first_in_part);
	}
	free(heap->regions);
	*heap = (struct heap){ 0 };
}

static bool starts_with_chunk(const struct procfs_mapping *mapping, void *tracee)
{
	uint64_t header[2];

	return strcmp(mapping->path, "[heap]") == 0 &&
	       tracee_read(tracee, mapping->start, header, sizeof(header)) && !header[0] &&
	       header[1] % ALIGNMENT == PREVIOUS_IS_IN_USE;
}

bool heap_is_foreign(struct tracee *tracee)
{
	if (procfs_visit_mappings(tracee->tid, starts_with_chunk, tracee) > 0)
		return false;
	tracee_find_allocators(tracee);
	return tracee->allocators[0];
}
