#include "tools/scan/roots.h"

#include <sys/param.h>

/* glibc puts a thread's descriptor at the top of its stack. Two of its words point to itself. */
#define DESCRIPTOR_ALIGNMENT 64
#define LARGEST_DESCRIPTOR 4096
#define TID_OFFSET 720 /* on x86-64, which alone has those two words */

struct exclusions {
	struct range *items;
	size_t count;
	size_t capacity;
};

static void exclude(struct exclusions *list, struct range range)
{
	list->items = xgrow(list->items, &list->capacity, list->count + 1, sizeof(range));
	list->items[list->count++] = range;
}

static int by_start(const void *one, const void *other)
{
	const struct range *left = one, *right = other;

	return (left->start > right->start) - (left->start < right->start);
}

static bool is_descriptor(struct memory *memory, uint64_t address, uint64_t guard)
{
	if (address % DESCRIPTOR_ALIGNMENT || memory_word(memory, address + 2 * WORD) != address)
		return false;
	FOR_EACH_WORD(word, part, memory, ((struct range){ address, LARGEST_DESCRIPTOR }))
	{
		if (*word == guard)
			return true;
	}
	return false;
}

/* The stack that glibc made at the start of this mapping, up to the descriptor; or nothing. */
static struct range find_thread_stack(struct memory *memory, const struct mapping *mapping)
{
	const struct mapping *guard = mapping - 1;

	if (mapping == memory->mappings || mapping->kind != MAPPING_ANONYMOUS ||
	    guard->kind != MAPPING_GUARD || range_end(guard->range) != mapping->range.start)
		return (struct range){ 0 };
	FOR_EACH_WORD(word, part, memory, mapping->range)
	{
		if (*word == word_address(&part, word) &&
		    is_descriptor(memory, *word, guard->range.start))
			return range_between(mapping->range.start, *word);
	}
	return (struct range){ 0 };
}

/* Nobody can ask for its argument or its result any more. A detached one names itself as joiner. */
static bool is_joined_or_detached(struct memory *memory, struct range descriptor)
{
	FOR_EACH_WORD(word, part, memory, descriptor)
	{
		if (*word == descriptor.start &&
		    word_address(&part, word) > descriptor.start + TID_OFFSET)
			return true;
	}
	return (int32_t)memory_word(memory, descriptor.start + TID_OFFSET) == -1;
}

/* glibc keeps the stack of a thread that has ended, and the kernel clears its id there. */
static void exclude_if_ended(struct exclusions *list, struct memory *memory, struct range stack)
{
	uint64_t start = range_end(stack);
	struct range descriptor = { start, memory->page_size - start % memory->page_size };

	if ((int32_t)memory_word(memory, start + TID_OFFSET) > 0)
		return;
	exclude(list, stack);
	/* Its second word points to the table of thread-local data, which glibc keeps too. */
	if (is_joined_or_detached(memory, descriptor))
		exclude(list, range_between(start + 2 * WORD, range_end(descriptor)));
}

static void list_exclusions(struct exclusions *list, const struct marker *marker,
			    const struct held_threads *threads)
{
	struct memory *memory = marker->memory;

	for (size_t i = 0; i < marker->heap->count; i++)
		exclude(list, marker->heap->regions[i].range);
	for (size_t i = 0; i < memory->mapping_count; i++) {
		const struct mapping *mapping = &memory->mappings[i];
		bool is_main = mapping->kind == MAPPING_STACK;
		struct range stack = is_main ? mapping->range : find_thread_stack(memory, mapping);

		/* A thread that is elsewhere, as in a coroutine, may come back to all of it. */
		for (size_t j = 0; stack.size && j < threads->count; j++) {
			if (range_has(stack, threads->items[j].stack_start))
				exclude(list,
					range_between(stack.start, threads->items[j].stack_start));
		}
		if (stack.size && !is_main)
			exclude_if_ended(list, memory, stack);
	}
}

/* Inside realloc(), a block that has moved may be known only by the address of its header. */
static void mark_from_thread(struct marker *marker, const struct held_thread *thread)
{
	for (int number = 0; number < REMOTE_REGISTER_COUNT; number++) {
		uint64_t value = thread->registers.values[number];
		const struct block *block = heap_block_at(marker->heap, value + CHUNK_HEADER_SIZE);

		mark_from_register(marker, value);
		if (thread->was_computing && block && block->start == value + CHUNK_HEADER_SIZE)
			mark_from_register(marker, block->start);
	}
	for (size_t i = 0; thread->was_computing && i < VECTOR_WORDS; i++)
		mark_from_register(marker, thread->vectors[i]);
}

void roots_mark(struct marker *marker, const struct held_threads *threads, struct range libc,
		struct range shim)
{
	struct exclusions list = { 0 };
	uint64_t at = 0;

	for (size_t i = 0; i < threads->count; i++)
		mark_from_thread(marker, &threads->items[i]);
	mark_from_range(marker, libc, true);
	exclude(&list, libc);
	exclude(&list, shim);
	exclude(&list, (struct range){ .start = -WORD });
	list_exclusions(&list, marker, threads);
	qsort(list.items, list.count, sizeof(*list.items), by_start);
	for (size_t i = 0; i < list.count; i++) {
		mark_from_range(marker, range_between(at, list.items[i].start), false);
		at = MAX(at, range_end(list.items[i]));
	}
	free(list.items);
}
