/* Emits an event of an integer and a string. */
#include <lttctf/tracepoint.h>

#include "tests/bench/programs/timing.h"

static void emit(uint64_t first, uint64_t count)
{
	const char *path = BENCH_PATH;

	for (uint64_t turn = first; turn < first + count; turn++)
		TRACEPOINT(bench, string, (wide, turn), path);
}

int main(int argc, char **argv)
{
	return bench_main(argc, argv, emit);
}
