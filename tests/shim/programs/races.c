/* Threads that take at once what another has let go of, and free what another has just taken. */
#include <malloc.h>

#include "common.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void *race(void *unused)
{
	for (int i = 0; i < 3000; i++) {
		/* Too large for the cache that glibc keeps for each thread. */
		void *block = malloc(2000);
		void *fence = malloc(2000);

		free(realloc(block, 6000));
		free(fence);
		pthread_mutex_lock(&mutex);
		pthread_mutex_unlock(&mutex);
		close(dup(STDERR_FILENO));
	}
	return unused;
}

static void *hand_over(void *unused)
{
	static void *mailbox;

	for (int i = 0; i < 60000; i++)
		free(__atomic_exchange_n(&mailbox, malloc(2000), __ATOMIC_ACQ_REL));
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t threads[4];

	(void)argv;
	mallopt(M_ARENA_MAX, 1);
	for (size_t i = 0; i < COUNT(threads); i++)
		threads[i] = start_thread(argc > 1 ? hand_over : race, NULL);
	for (size_t i = 0; i < COUNT(threads); i++)
		pthread_join(threads[i], NULL);
	return 0;
}
