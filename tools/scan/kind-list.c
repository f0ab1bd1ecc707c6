#include "tools/scan/kind-list.h"

#include <inttypes.h>

#include "tools/common/io.h"

/* Each fits in a request to the daemon. */
#define LONGEST_FACT (256 << 10)
#define LONGEST_STEP 18

#define MAX_LINKS 250000

struct kind_list {
	struct pairs *result;
	struct buffer text;
	uint64_t address;
	enum block_kind kind;
	size_t link_count;
};

static void finish_fact(struct kind_list *list)
{
	buffer_add_byte(&list->text, '\0');
	pairs_add(list->result, "heap", list->text.data);
	list->text.size = list->address = 0;
}

static void add_number(struct kind_list *list, uint64_t number, char letter)
{
	list->text.size += (size_t)sprintf(buffer_reserve(&list->text, LONGEST_STEP),
					   "%" PRIx64 "%c", number, letter);
}

static void add_step(struct kind_list *list, uint64_t address, char letter)
{
	if (list->text.size > LONGEST_FACT)
		finish_fact(list);
	add_number(list, address - list->address, letter);
	list->address = address;
}

static void set_kind_from(struct kind_list *list, uint64_t address, enum block_kind kind)
{
	if (kind != list->kind)
		add_step(list, address, BLOCK_KIND_LETTERS[kind]);
	list->kind = kind;
}

static void add_links(struct kind_list *list, const struct heap *heap, struct memory *memory,
		      const struct block *from)
{
	const struct block *latest = NULL;

	FOR_EACH_WORD(word, part, memory, ((struct range){ from->start, from->size }))
	{
		const struct block *to = heap_block_at(heap, *word);

		if (!to || to == from || to == latest || !block_kind_is_lost(to->kind) ||
		    list->link_count == MAX_LINKS)
			continue;
		add_step(list, from->start, BLOCK_LINK_LETTER);
		add_number(list,
			   to->start > from->start ? to->start - from->start :
						     from->start - to->start,
			   to->start > from->start ? '+' : '-');
		list->link_count++;
		latest = to;
	}
}

/* A free chunk counts as reachable, so that a block whose free the trace lacks is not lost. */
void kind_list_add(const struct heap *heap, struct memory *memory, struct pairs *result)
{
	struct kind_list list = { result, .kind = BLOCK_UNKNOWN };

	for (struct region *region = heap->regions; region < heap->regions + heap->count;
	     region++) {
		for (struct block *block = region->blocks; block < region->blocks + region->count;
		     block++) {
			set_kind_from(&list, block->start,
				      block->is_free ? BLOCK_REACHABLE : block->kind);
			if (block_kind_is_lost(list.kind) && list.link_count < MAX_LINKS)
				add_links(&list, heap, memory, block);
		}
		set_kind_from(&list, range_end(region->range), BLOCK_UNKNOWN);
	}
	finish_fact(&list);
	free(list.text.data);
}
