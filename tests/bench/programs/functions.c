/* Calls an empty function that is built with -finstrument-functions. */
#include "tests/bench/programs/timing.h"

static __attribute__((noinline)) void leaf(uint64_t turn)
{
	KEEP(turn);
}

static void call(uint64_t first, uint64_t count)
{
	for (uint64_t turn = first; turn < first + count; turn++)
		leaf(turn);
}

int main(int argc, char **argv)
{
	return bench_main(argc, argv, call);
}
