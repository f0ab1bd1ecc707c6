/* Built twice, with another NAME and SIZE, so that two modules take turns at one address. */
#include <stdlib.h>

#ifndef NAME
#define NAME first
#define SIZE 41
#endif

void *NAME(void);

void *NAME(void)
{
	return malloc(SIZE); /* @plugin */
}
