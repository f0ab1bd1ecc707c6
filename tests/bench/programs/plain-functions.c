/* Calls a small function that is built with no instrumentation. */
#include "tests/bench/programs/timing.h"

uint64_t leaf(uint64_t turn);

/* It is long enough for uftrace to patch. */
__attribute__((noinline)) uint64_t leaf(uint64_t turn)
{
	KEEP(turn);
	return turn * 1000003 + 1000033;
}

static void call(uint64_t first, uint64_t count)
{
	uint64_t (*volatile function)(uint64_t) = leaf;

	for (uint64_t turn = first; turn < first + count; turn++)
		function(turn);
}

int main(int argc, char **argv)
{
	return bench_main(argc, argv, call);
}
