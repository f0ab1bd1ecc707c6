/* Emits the same event as string.c, through LTTng-UST. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "tests/bench/programs/lttng-provider.h"
#include "tests/bench/programs/timing.h"

static void emit(uint64_t first, uint64_t count)
{
	for (uint64_t turn = first; turn < first + count; turn++)
		lttng_ust_tracepoint(bench, string, turn, BENCH_PATH);
}

int main(int argc, char **argv)
{
	return bench_main(argc, argv, emit);
}
