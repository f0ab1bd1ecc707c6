#include "liblttctf/buffer/window.h"

#include <sys/mman.h>

#include "liblttctf/buffer/lock.h"
#include "liblttctf/shared/sys.h"

static bool move_window(struct lttctf_window *window, const struct lttctf_file *file,
			uint64_t offset, uint64_t end)
{
	uint64_t first = offset & ~(LTTCTF_WINDOW - 1);
	uint64_t size = lttctf_round_up(end, LTTCTF_WINDOW) - first;
	char *start = lttctf_file_map(file, first, size);

	if (!start)
		return false;
	lttctf_sys(SYS_madvise, start, size, MADV_DONTFORK);
	lttctf_unmap(window->start, window->size, false);
	*window = (struct lttctf_window){ start, first, size, .epoch = lttctf_fork_page.epoch };
	return true;
}

void *lttctf_window_at(struct lttctf_window *window, const struct lttctf_file *file,
		       struct lttctf_extent extent, uint64_t offset, uint64_t size)
{
	if (offset > extent.size || size > extent.size - offset)
		return NULL;
	if (window->epoch != lttctf_fork_page.epoch)
		*window = (struct lttctf_window){ 0 };
	offset += extent.offset;
	if ((offset < window->offset || offset + size > window->offset + window->size) &&
	    !move_window(window, file, offset, offset + size))
		return NULL;
	return window->start + (offset - window->offset);
}

void lttctf_window_close(struct lttctf_window *window)
{
	if (window->epoch == lttctf_fork_page.epoch)
		lttctf_unmap(window->start, window->size, false);
	*window = (struct lttctf_window){ 0 };
}

static bool populate(struct lttctf_window *window, char *space, uint64_t size)
{
	const uint64_t smallest_page = 4096;
	uint64_t offset = window->offset + (uint64_t)(space - window->start);

	if (offset >= window->populated_from && offset + size <= window->populated_until)
		return true;
	if (!lttctf_populate(space, size))
		return false;
	window->populated_from = offset;
	window->populated_until = lttctf_round_up(offset + size, smallest_page);
	return true;
}

void *lttctf_window_append(struct lttctf_window *window, const struct lttctf_file *file,
			   struct lttctf_extent extent, _Atomic uint64_t *used, uint64_t size,
			   uint64_t *offset)
{
	void *space;

	*offset = *used;
	do {
		space = lttctf_window_at(window, file, extent, *offset, size);
		if (!space || !populate(window, space, size))
			return NULL;
	} while (!atomic_compare_exchange_strong(used, offset, *offset + size));
	return space;
}
