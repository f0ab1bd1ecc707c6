/* Uses up the static TLS, and then calls a plugin from two threads. */
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
	void *(*hit)(void *number);
	pthread_t thread;
	int count = 0;
	char name[32];
	void *plugin;

	do {
		snprintf(name, sizeof(name), "./filler-%d.so", ++count);
	} while (dlopen(name, RTLD_NOW));
	if (!strstr(dlerror(), "static TLS"))
		errx(1, "static TLS is not used up");
	plugin = dlopen("./plugin.so", RTLD_NOW);
	if (!plugin)
		errx(1, "%s", dlerror());
	hit = (void *(*)(void *))dlsym(plugin, "hit");
	hit((void *)1);
	if (pthread_create(&thread, NULL, hit, (void *)2) || pthread_join(thread, NULL))
		errx(1, "cannot run a thread");
	hit((void *)3);
	return 0;
}
