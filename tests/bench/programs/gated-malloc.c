/* Calls malloc and free once its input has ended, so that it can be attached first. */
#include <stdio.h>

#include "tests/bench/programs/marked-pair.h"

static void allocate(uint64_t first, uint64_t count)
{
	for (uint64_t turn = first; turn < first + count; turn++)
		allocate_and_free();
}

int main(int argc, char **argv)
{
	while (getchar() != EOF)
		continue;
	return bench_main(argc, argv, allocate);
}
