/* A library that allocates in its constructor and its destructor. */
#include "common.h"

__attribute__((constructor)) static void start(void)
{
	mark();
}

__attribute__((destructor)) static void stop(void)
{
	mark();
}
