/* Fires a USDT probe of two integers, once the file that BENCH_AWAIT_FILE may name exists. */
#define LTTCTF_USDT
#include <stdlib.h>
#include <unistd.h>

#include <lttctf/tracepoint.h>

#include "tests/bench/programs/timing.h"

static void fire(uint64_t first, uint64_t count)
{
	for (uint64_t turn = first; turn < first + count; turn++)
		TRACEPOINT(bench, event, (narrow, (uint32_t)turn), (wide, turn));
}

int main(int argc, char **argv)
{
	const char *go = getenv("BENCH_AWAIT_FILE");

	while (go && access(go, F_OK) != 0)
		usleep(1000);
	return bench_main(argc, argv, fire);
}
