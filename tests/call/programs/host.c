/* Usage: host ROUNDS PLUGIN... Each round loads them all, prints their run(), and unloads them. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	void *plugins[8];

	for (long rounds = strtol(argv[1], NULL, 10); rounds; rounds--) {
		for (int i = 2; i < argc; i++)
			plugins[i] = dlopen(argv[i], RTLD_LAZY | RTLD_LOCAL);
		for (int i = 2; i < argc; i++)
			printf("%d\n", ((int (*)(void))dlsym(plugins[i], "run"))());
		for (int i = 2; i < argc; i++)
			dlclose(plugins[i]);
	}
	return 0;
}
