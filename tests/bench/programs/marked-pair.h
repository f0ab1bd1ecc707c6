/* A malloc and free that can be told from all others in a trace. */
#ifndef BENCH_MARKED_PAIR_H
#define BENCH_MARKED_PAIR_H

#include <stdlib.h>

#include "tests/bench/programs/timing.h"

/* Within glibc's thread cache, and a size that start-up code does not ask for. See counts.bash. */
enum { MARKED_SIZE = 1001 };

static inline __attribute__((always_inline)) void allocate_and_free(void)
{
	void *block = malloc(MARKED_SIZE);

	KEEP(block);
	free(block);
}

#endif
