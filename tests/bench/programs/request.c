/* Each turn is one half of a request, with two integers. */
#include <pthread.h>

#include <lttctf/tracepoint.h>

#include "tests/bench/programs/timing.h"

static void emit(uint64_t first, uint64_t count)
{
	for (uint64_t turn = first; turn < first + count; turn++) {
		if (turn % 2)
			TRACEPOINT_END(bench, request, turn - 1, (narrow, (uint32_t)turn));
		else
			TRACEPOINT_BEGIN(bench, request, turn, (narrow, (uint32_t)turn));
	}
}

static void *do_nothing(void *unused)
{
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	/* A process that has never had a second thread would be spared the fence. */
	if (pthread_create(&thread, NULL, do_nothing, NULL) || pthread_join(thread, NULL))
		return 1;
	return bench_main(argc, argv, emit);
}
