/* A library whose constructor calls a function, and whose functions ask who has called them. */
#include <dlfcn.h>

#include "cases.h"

static int total;

KEPT static int plugin_add(int value)
{
	return total += value;
}

__attribute__((constructor)) static void start(void)
{
	plugin_add(1);
}

int plugin_run(int value)
{
	return plugin_add(value) + 1;
}

/* After a tail call, dlsym() would take the caller's stub for its own caller. */
void *plugin_find(const char *name)
{
	return dlsym(RTLD_DEFAULT, name);
}
