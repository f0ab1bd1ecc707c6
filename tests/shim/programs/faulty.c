/* Faults for the sanitizers to find. */
#include "common.h"

static int shared;

static void overflow(void)
{
	volatile char *block = malloc(8);

	block[8] = 0;
	free((void *)block);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void *add_under_lock(void *unused)
{
	mark();
	pthread_mutex_lock(&mutex);
	shared++;
	pthread_mutex_unlock(&mutex);
	return unused;
}

static void none(void)
{
	pthread_t thread = start_thread(add_under_lock, NULL);

	add_under_lock(NULL);
	pthread_join(thread, NULL);
	pthread_join(start_thread(mark_in_thread, NULL), NULL);
}

static bool has_added;

static void *add(void *unused)
{
	shared++;
	/* Relaxed, so that it orders nothing for the sanitizer. */
	__atomic_store_n(&has_added, true, __ATOMIC_RELAXED);
	return unused;
}

static void race(void)
{
	pthread_t thread = start_thread(add, NULL);

	while (!__atomic_load_n(&has_added, __ATOMIC_RELAXED))
		mark();
	shared++;
	pthread_join(thread, NULL);
}

SCENARIOS(SCENARIO(none), SCENARIO(overflow), SCENARIO(race))
