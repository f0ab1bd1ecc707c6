/* Loads libplugin.so, which only the RUNPATH leads to. */
#include <dlfcn.h>

#include "common.h"

static bool is_over;

static void load_and_unload(void)
{
	void *plugin = dlopen("libplugin.so", RTLD_NOW);

	CHECK(plugin != NULL);
	CHECK(dlclose(plugin) == 0);
	CHECK(dlerror() == NULL);
}

static void *keep_loading(void *unused)
{
	for (int i = 0; i < 200; i++)
		load_and_unload();
	__atomic_store_n(&is_over, true, __ATOMIC_RELAXED);
	return unused;
}

/* A child may inherit the loader's lock from the other thread, and must not need it. */
static void fork_while_loading(void)
{
	pthread_t loading = start_thread(keep_loading, NULL);
	int children = 0;

	do {
		pid_t child = fork();

		mark();
		if (!child)
			_exit(0);
		reap(child);
	} while (++children < 50 && !__atomic_load_n(&is_over, __ATOMIC_RELAXED));
	pthread_join(loading, NULL);
	printf("%d\n", 400 + 2 * children);
}

SCENARIOS(SCENARIO(load_and_unload), SCENARIO(fork_while_loading))
