/* Times events one by one, and prints the median and the 99.9th percentile. */
#ifdef WITH_LTTNG
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "tests/bench/programs/lttng-provider.h"
#define EMIT(turn) lttng_ust_tracepoint(bench, event, (uint32_t)(turn), turn)
#else
#include <lttctf/tracepoint.h>
#define EMIT(turn) TRACEPOINT(bench, event, (narrow, (uint32_t)(turn)), (wide, turn))
#endif

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "liblttctf/shared/clock.h"

#define MAX_CYCLES 100000

static uint64_t histogram[MAX_CYCLES + 1];

static uint64_t fenced_cycles(void)
{
	uint64_t cycles;

	lttctf_cycles_fence();
	cycles = lttctf_cycles();
	lttctf_cycles_fence();
	return cycles;
}

static double cycles_at(double rank)
{
	size_t cycles = 0;

	for (uint64_t below = histogram[0]; (double)below < rank; below += histogram[cycles])
		cycles++;
	return (double)cycles;
}

int main(int argc, char **argv)
{
	uint64_t warm_up = argc == 4 ? strtoull(argv[1], NULL, 10) : 0;
	uint64_t count = argc == 4 ? strtoull(argv[2], NULL, 10) : 0;
	uint64_t first_ns = lttctf_monotonic_ns();
	uint64_t first_cycles = fenced_cycles();
	double ns_per_cycle;

	if (!count)
		errx(2, "the arguments are WARM-UP COUNT 1");
	for (uint64_t turn = 0; turn < warm_up + count; turn++) {
		uint64_t start = fenced_cycles();
		uint64_t cycles;

		EMIT(turn);
		cycles = fenced_cycles() - start;
		histogram[cycles < MAX_CYCLES ? cycles : MAX_CYCLES] += turn >= warm_up;
	}
	ns_per_cycle = (double)(lttctf_monotonic_ns() - first_ns) /
		       (double)(fenced_cycles() - first_cycles);
	printf("ns_each %.1f\n", cycles_at((double)count / 2) * ns_per_cycle);
	printf("tail_ns %.1f\n", cycles_at((double)count * 0.999) * ns_per_cycle);
	return 0;
}
