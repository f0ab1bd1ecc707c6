/* Leaks from an inlined function. The tests find the marked lines by their comments. */
#include <stdlib.h>

/* A test may give the function a mangled name. */
#ifndef OUTER_SYMBOL
#define OUTER_SYMBOL "outer"
#endif

#define TEN(code) code code code code code code code code code code

void *volatile kept;

static inline __attribute__((always_inline)) void inner(size_t size)
{
	kept = malloc(size); /* @inner */
	kept = NULL;
}

static void outer(size_t size) __asm__(OUTER_SYMBOL);

static __attribute__((noinline, used)) void outer(size_t size)
{
	inner(size); /* @outer */
	kept = NULL;
}

int main(int argc, char **argv)
{
	(void)argv;
	outer(1000 + argc); /* @main */
	return 0;
}

#ifdef WITH_UNUSED
static inline __attribute__((always_inline)) void unused_inner(void)
{
	kept = NULL;
	kept = (void *)1;
}

/* If the linker drops it and puts it at 0, it is long enough to cover the live code. */
void unused(void)
{
	TEN(TEN(TEN(unused_inner();)))
}
#endif
