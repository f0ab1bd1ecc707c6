/* Usage: lttng-kinds COUNT */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include <stdlib.h>

#include "tests/reader/programs/lttng-provider.h"

int main(int argc, char **argv)
{
	static const int16_t numbers[] = { -1, 0, 32767 };
	long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;

	for (int turn = 0; turn < count; turn++)
		lttng_ust_tracepoint(sample, kinds, turn, "some \"text\" é", numbers);
	return 0;
}
