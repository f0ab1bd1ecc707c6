/* Usage: leaky COUNT. Makes that many allocations from 64 stacks, and leaks 1,000 more. */
#include <stdlib.h>

#include "tests/bench/programs/timing.h"

enum { LIVE = 10000, FORKS = 6, LEAKS = 1000, LEAK_SIZE = 777 };

/* Each bit of the path picks one of two calls, so that each path is another stack. */
static __attribute__((noinline)) void *allocate(unsigned long path, int depth)
{
	void *block;

	if (!depth) {
		block = malloc(16 + path % 200);
	} else if (path % 2) {
		block = allocate(path / 2, depth - 1);
		/* Else the compiler would merge the two calls. */
		KEEP(depth);
	} else {
		block = allocate(path / 2, depth - 1);
	}
	KEEP(block);
	return block;
}

int main(int argc, char **argv)
{
	unsigned long count = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
	static void *volatile live[LIVE];

	for (unsigned long turn = 0; turn < count; turn++) {
		free(live[turn % LIVE]);
		live[turn % LIVE] = allocate(turn, FORKS);
	}
	for (int i = 0; i < LEAKS; i++) {
		free(live[i]);
		live[i] = malloc(LEAK_SIZE);
		KEEP(live[i]);
		live[i] = NULL;
	}
	for (int i = LEAKS; i < LIVE; i++)
		free(live[i]);
	return 0;
}
