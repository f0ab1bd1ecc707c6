#include "tools/scan/mark.h"

#include "tools/common/alloc.h"

/* The heap does not say what size was asked for, but that is less than this below the usable one.
 */
#define SLACK 32

/* libstdc++'s old std::string points past its length, its capacity and a count. */
#define STRING_HEADER_SIZE 24

static bool may_be_size_of(const struct block *block, uint64_t size)
{
	return block->size - size < SLACK;
}

static bool may_point_to_vtable(struct memory *memory, uint64_t address)
{
	const struct mapping *mapping = memory_mapping_at(memory, memory_word(memory, address));

	return mapping && mapping->kind == MAPPING_READ_ONLY_FILE;
}

/* Valgrind's heuristics, in order: length64, newarray, stdstring and multipleinheritance. */
static bool counts_as_start(struct memory *memory, const struct block *block, uint64_t offset)
{
	uint64_t first = memory_word(memory, block->start);
	uint64_t second = memory_word(memory, block->start + WORD);

	if (offset == WORD && first && first <= block->size - WORD &&
	    (may_be_size_of(block, first + WORD) || (block->size - WORD) % first < SLACK))
		return true;
	if (offset == STRING_HEADER_SIZE && first <= second &&
	    may_be_size_of(block, STRING_HEADER_SIZE + second + 1))
		return true;
	return offset % WORD == 0 && may_point_to_vtable(memory, block->start) &&
	       may_point_to_vtable(memory, block->start + offset);
}

static void add_pending(struct marker *marker, struct block *block, enum block_kind kind)
{
	block->kind = kind;
	if (marker->count == marker->capacity)
		marker->pending = xgrow(marker->pending, &marker->capacity, marker->count + 1,
					sizeof(void *));
	marker->pending[marker->count++] = block;
}

/* `kind` is the best that the pointer can give. A kind only improves, so the work is linear. */
static void follow(struct marker *marker, struct block *block, uint64_t pointer,
		   enum block_kind kind)
{
	if (!block || block->kind >= kind)
		return;
	if (kind == BLOCK_REACHABLE && pointer != block->start &&
	    !counts_as_start(marker->memory, block, pointer - block->start))
		kind = BLOCK_POSSIBLE;
	if (block->kind < kind)
		add_pending(marker, block, kind);
}

/* `lost` is the block that the pending ones are indirectly lost through, or NULL. */
static void follow_pending(struct marker *marker, const struct block *lost)
{
	while (marker->count) {
		const struct block *from = marker->pending[--marker->count];
		struct range range = { from->start, from->size };

		FOR_EACH_WORD(word, part, marker->memory, range)
		{
			struct block *block = heap_block_at(marker->heap, *word);

			if (block != lost)
				follow(marker, block, *word, lost ? BLOCK_INDIRECT : from->kind);
		}
	}
}

void mark_from_register(struct marker *marker, uint64_t value)
{
	follow(marker, heap_block_at(marker->heap, value), value, BLOCK_REACHABLE);
}

void mark_from_range(struct marker *marker, struct range range, bool is_libc)
{
	FOR_EACH_WORD(word, part, marker->memory, range)
	{
		struct block *block = heap_block_at(marker->heap, *word);

		if (!is_libc || !block || *word != block->start + block->size - WORD)
			follow(marker, block, *word, BLOCK_REACHABLE);
	}
}

/* Of a cycle that nothing points to, the first block stays lost. */
void mark_finish(struct marker *marker)
{
	const struct heap *heap = marker->heap;

	follow_pending(marker, NULL);
	for (struct region *region = heap->regions; region < heap->regions + heap->count;
	     region++) {
		for (struct block *block = region->blocks; block < region->blocks + region->count;
		     block++) {
			if (block->is_free || block->kind != BLOCK_LOST)
				continue;
			add_pending(marker, block, BLOCK_LOST);
			follow_pending(marker, block);
		}
	}
	free(marker->pending);
}
