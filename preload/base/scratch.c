#include "preload/base/scratch.h"

#include <stdatomic.h>

#include "liblttctf/shared/sys.h"

/* It saves two system calls, unless another thread or an interrupted call has it. */
static _Alignas(max_align_t) char spare[SCRATCH_SIZE];
static atomic_flag is_spare_taken = ATOMIC_FLAG_INIT;

void *scratch_take(void)
{
	/* Pairs with the release in scratch_release(). */
	if (!atomic_flag_test_and_set_explicit(&is_spare_taken, memory_order_acquire))
		return spare;
	return lttctf_map_private(SCRATCH_SIZE);
}

void scratch_release(void *scratch)
{
	if (scratch != spare) {
		lttctf_unmap(scratch, SCRATCH_SIZE, false);
		return;
	}
	/* Pairs with the acquire in scratch_take(). */
	atomic_flag_clear_explicit(&is_spare_taken, memory_order_release);
}
