/* Reads the cycle counter: the least that a stamped event can cost. */
#include "liblttctf/shared/clock.h"
#include "tests/bench/programs/timing.h"

static void read_clock(uint64_t first, uint64_t count)
{
	for (uint64_t turn = first; turn < first + count; turn++)
		KEEP(lttctf_cycles());
}

int main(int argc, char **argv)
{
	return bench_main(argc, argv, read_clock);
}
