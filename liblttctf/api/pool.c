#include "liblttctf/api/pool.h"

#include <string.h>

#include "liblttctf/buffer/lock.h"
#include "liblttctf/shared/sys.h"

#define SIZE_STEP 64
#define LARGEST_BLOCK 4096
#define SLAB_SIZE (64 << 10)

/* One list for each size. One store changes it, so a child forked meanwhile sees it intact. */
static struct block {
	struct block *next;
} * free_lists[LARGEST_BLOCK / SIZE_STEP + 1];

static void push(struct block **list, struct block *block)
{
	block->next = *list;
	atomic_signal_fence(memory_order_seq_cst);
	*list = block;
}

static void add_slab(struct block **list, size_t size)
{
	char *slab = lttctf_map_private(SLAB_SIZE);

	for (size_t count = SLAB_SIZE / size; slab && count; count--)
		push(list, (struct block *)(slab + (count - 1) * size));
}

void *lttctf_pool_alloc(size_t size)
{
	struct lttctf_lock_guard guard;
	struct block **list;
	struct block *block;

	size = lttctf_round_up(size, SIZE_STEP);
	if (size > LARGEST_BLOCK)
		return lttctf_map_private(size);
	if (!size || !lttctf_lock(&guard))
		return NULL;
	list = &free_lists[size / SIZE_STEP];
	if (!*list)
		add_slab(list, size);
	block = *list;
	*list = block ? block->next : NULL;
	lttctf_unlock(&guard);
	return block ? memset(block, 0, size) : NULL;
}

void lttctf_pool_free(void *block, size_t size)
{
	struct lttctf_lock_guard guard;

	size = lttctf_round_up(size, SIZE_STEP);
	if (size > LARGEST_BLOCK) {
		lttctf_unmap(block, size, false);
	} else if (lttctf_lock(&guard)) {
		push(&free_lists[size / SIZE_STEP], block);
		lttctf_unlock(&guard);
	}
}
