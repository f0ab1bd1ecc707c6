/* Calls malloc and free from the top of a stack of known depth. */
#include <err.h>
#include <execinfo.h>

#include "tests/bench/programs/marked-pair.h"
#include "tests/bench/programs/timing.h"

enum { STACK_DEPTH = 15 };

/* Measures the depth, since the number of frames below main() is up to libc. */
static __attribute__((noinline)) void descend_and_allocate(uint64_t first, uint64_t count)
{
	void *frames[STACK_DEPTH];
	int depth = backtrace(frames, STACK_DEPTH);

	if (depth < 2)
		errx(1, "cannot measure the depth of the stack");
	if (depth < STACK_DEPTH) {
		descend_and_allocate(first, count);
		/* A tail call would add no frame. */
		KEEP(depth);
		return;
	}
	for (uint64_t turn = first; turn < first + count; turn++)
		allocate_and_free();
}

int main(int argc, char **argv)
{
	return bench_main(argc, argv, descend_and_allocate);
}
