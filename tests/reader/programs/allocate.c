/* Allocates on lines that the tests know. */
#include <stdlib.h>

static __attribute__((noinline)) void *grow(void *block)
{
	void *volatile larger = realloc(block, 4321); /* GROWS */

	return larger;
}

int main(void)
{
	void *volatile block = malloc(1234); /* ALLOCATES */

	free(grow(block));
	return 0;
}
