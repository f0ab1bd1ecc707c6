/* Begins a span with two integers, and ends it. */
#include <lttctf/tracepoint.h>

#include "tests/bench/programs/timing.h"

static void emit(uint64_t first, uint64_t count)
{
	for (uint64_t turn = first; turn < first + count; turn++) {
		TRACEPOINT_SPAN(bench, span, (narrow, (uint32_t)turn), (wide, turn));
	}
}

int main(int argc, char **argv)
{
	return bench_main(argc, argv, emit);
}
