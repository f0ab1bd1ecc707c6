/*
 * many-stacks STEP...: allocates on many call stacks. A step is FIRST+COUNT, which goes once down
 * each of those paths; `wait`, which writes ./ready and waits for ./go; or a plugin to run once.
 */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEPTH 16

static void *volatile block;

static void go_right(long path, int depth);

static __attribute__((noinline)) void go_left(long path, int depth)
{
	if (depth)
		(path & 1 ? go_left : go_right)(path >> 1, depth - 1);
	else
		free(block = malloc(1));
	block = NULL;
}

static __attribute__((noinline)) void go_right(long path, int depth)
{
	if (depth)
		(path & 1 ? go_left : go_right)(path >> 1, depth - 1);
	else
		free(block = malloc(2));
	block = NULL;
}

static void wait_for_go(void)
{
	FILE *ready = fopen("ready", "w");

	if (!ready)
		err(EXIT_FAILURE, "ready");
	fprintf(ready, "%d\n", getpid());
	fclose(ready);
	while (access("go", F_OK) != 0)
		usleep(1000);
}

static void run_plugin(const char *path)
{
	void *plugin = dlopen(path, RTLD_NOW);

	if (!plugin)
		errx(EXIT_FAILURE, "%s", dlerror());
	((void (*)(void))dlsym(plugin, "run"))();
	dlclose(plugin);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		char *end;
		long path = strtol(argv[i], &end, 10);

		if (*end == '+')
			for (long count = strtol(end, NULL, 10); count--; path++)
				go_left(path, DEPTH);
		else if (strcmp(argv[i], "wait") == 0)
			wait_for_go();
		else
			run_plugin(argv[i]);
	}
	return EXIT_SUCCESS;
}
