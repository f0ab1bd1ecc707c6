/*
 * Usage: loops malloc|dlopen|signals
 * Three threads loop in that, and check their results. It prints "ready". On each SIGUSR1 it prints
 * "alive" once every thread has gone round again, and on SIGTERM it exits with 0.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#define THREADS 3
#define BLOCKS 64

static atomic_ulong rounds[THREADS];
static volatile sig_atomic_t is_asked;
static const char *kind;

static void work(int count)
{
	for (volatile int i = 0; i < count; i++)
		;
}

static void on_signal(int number)
{
	if (number == SIGTERM)
		_exit(0);
	if (number == SIGUSR1)
		is_asked = 1;
	work(100000);
}

/* Too large for the thread's cache, so that malloc takes its lock. */
static void renew_block(unsigned char **block, unsigned int *seed)
{
	size_t size = 2000 + (size_t)rand_r(seed) % 4000;

	if (*block && (*block)[0] != (*block)[1999])
		abort();
	free(*block);
	*block = malloc(size);
	memset(*block, rand_r(seed), 2000);
	work(10);
}

static void load_library(void)
{
	void *library = dlopen("libm.so.6", RTLD_NOW);
	double (*root)(double) = library ? (double (*)(double))dlsym(library, "sqrt") : NULL;

	if (!root || root(49) != 7 || dlclose(library) != 0)
		abort();
	work(10000);
}

static void answer(void)
{
	for (int i = 1; i < THREADS; i++) {
		for (unsigned long seen = rounds[i]; rounds[i] == seen;)
			sched_yield();
	}
	is_asked = 0;
	puts("alive");
}

static void *loop(void *counter)
{
	unsigned char *blocks[BLOCKS] = { NULL };
	unsigned int seed = (unsigned int)gettid();

	for (;; ++*(atomic_ulong *)counter) {
		if (strcmp(kind, "dlopen") == 0)
			load_library();
		else
			renew_block(&blocks[rand_r(&seed) % BLOCKS], &seed);
		if (is_asked && counter == rounds)
			answer();
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	kind = argv[argc - 1];
	setlinebuf(stdout);
	signal(SIGTERM, on_signal);
	signal(SIGUSR1, on_signal);
	signal(SIGPROF, on_signal);
	if (strcmp(kind, "signals") == 0)
		setitimer(ITIMER_PROF, &(struct itimerval){ { 0, 1000 }, { 0, 1000 } }, NULL);
	for (int i = 1; i < THREADS; i++)
		pthread_create(&thread, NULL, loop, &rounds[i]);
	puts("ready");
	loop(rounds);
}
