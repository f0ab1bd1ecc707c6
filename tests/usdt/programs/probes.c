/* Fires USDT probes and calls functions, as each line of its input says. It answers with its
 * semaphore. */
#define _SDT_HAS_SEMAPHORES 1
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sdt.h>
#include <sys/wait.h>
#include <unistd.h>

#define SEMAPHORE(name) \
	volatile unsigned short app_##name##_semaphore __attribute__((section(".probes")))
#define APART __attribute__((noipa)) /* NOLINT(*-unknown-attributes): gcc builds this */

SEMAPHORE(sizes);
SEMAPHORE(memory);
SEMAPHORE(text);
SEMAPHORE(count);
SEMAPHORE(job__start);
SEMAPHORE(job__done);

struct item {
	int16_t small;
	int64_t large;
} global_item = { -7, 1LL << 40 };

APART static void fire_sizes(int8_t a, uint8_t b, int16_t c, uint32_t d, int64_t e, uint64_t f)
{
	if (app_sizes_semaphore)
		STAP_PROBE7(app, sizes, a, b, c, d, e, f, -5);
	errno = 0;
}

APART static void fire_memory(const struct item *item)
{
	/* NOLINTNEXTLINE(*.NullDereference): a probe only names its operands */
	STAP_PROBE3(app, memory, item->small, item->large, global_item.large);
	errno = 0;
}

APART static void fire_text(int number, const char *text)
{
	errno = EDOM;
	STAP_PROBE2(app, text, number, text);
	if (*(volatile int *)&errno != EDOM)
		abort();
}

APART static void fire_count(int number)
{
	if (app_count_semaphore)
		STAP_PROBE1(app, count, number);
	errno = 0;
}

APART static void run_job(int id, int depth)
{
	STAP_PROBE1(app, job__start, id);
	if (depth)
		run_job(id + 1, depth - 1);
	usleep(id == 9 ? 20000 : 0);
	STAP_PROBE(app, job__done);
	errno = 0;
}

static void fire_texts(void)
{
	char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	static char text[20000];

	mprotect(pages + 4096, 4096, PROT_NONE);
	fire_text(1, strcpy(text, "first"));
	fire_text(2, strcpy(text, "second"));
	fire_text(3, NULL);
	fire_text(4, pages + 4096);
	fire_text(5, memcpy(pages + 4096 - sizeof("edge"), "edge", sizeof("edge")));
	fire_text(6, memset(text, 'x', sizeof(text) - 1));
}

static void *count_to(void *limit)
{
	for (intptr_t i = 0; i < (intptr_t)limit; i++)
		fire_count((int)i);
	return NULL;
}

static void run_threads(void)
{
	pthread_t threads[4];

	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, count_to, (void *)250);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
}

static void run_child(char *program)
{
	if (fork() == 0) {
		fire_count(-1);
		execl(program, program, "child", NULL);
	}
	wait(NULL);
}

int main(int argc, char **argv)
{
	void *plugin = NULL;
	char line[64];

	if (argc == 2 && strcmp(argv[1], "child") == 0) {
		fire_count(-2);
		return 0;
	}
	while (scanf("%63s", line) == 1) {
		if (strcmp(line, "sizes") == 0)
			fire_sizes(-1, 255, -300, UINT32_MAX, INT64_MIN, UINT64_MAX);
		else if (strcmp(line, "memory") == 0)
			fire_memory(&(struct item){ -2, -3 });
		else if (strcmp(line, "null") == 0)
			fire_memory(NULL);
		else if (strcmp(line, "texts") == 0)
			fire_texts();
		else if (strcmp(line, "threads") == 0)
			run_threads();
		else if (strcmp(line, "flood") == 0)
			count_to((void *)100000);
		else if (strcmp(line, "child") == 0)
			run_child(argv[0]);
		else if (strcmp(line, "jobs") == 0)
			run_job(1, 2);
		else if (strcmp(line, "slow") == 0)
			run_job(9, 0);
		else if (strcmp(line, "load") == 0)
			plugin = dlopen("./plugin.so", RTLD_NOW);
		else if (strcmp(line, "plugin") == 0)
			((void (*)(int))dlsym(plugin, "run_plugin"))(42);
		else if (plugin && strcmp(line, "unload") == 0)
			dlclose(plugin);
		printf("%d\n", app_count_semaphore);
		fflush(stdout);
	}
	return 0;
}
