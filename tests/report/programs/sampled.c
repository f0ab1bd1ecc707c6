/* Allocates known amounts at each line, for --sample-bytes. Its arguments say what to do. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define TURNS 50000
#define CHILDREN 200

static void *passed;

static void *churn(void *unused)
{
	for (int i = 0; i < TURNS; i++) {
		void *block = malloc(200); /* @small */

		block = realloc(block, 500); /* @resized */
		free(block);
		block = calloc(10, 30); /* @passed */
		free(__atomic_exchange_n(&passed, block, __ATOMIC_SEQ_CST));
		if (posix_memalign(&block, 64, 192)) /* @leaked */
			abort();
	}
	return unused;
}

static void churn_on_two_threads(void)
{
	void *large = malloc(1000000); /* @large */
	pthread_t thread;

	/* A block must outlive a realloc that fails, and its free must still be stored. */
	if (realloc(large, (size_t)1 << 62))
		abort();
	pthread_create(&thread, NULL, churn, NULL);
	churn(NULL);
	pthread_join(thread, NULL);
	free(passed);
	free(large);
}

static void fork_children(void)
{
	free(malloc(1));
	for (int i = 0; i < CHILDREN; i++) {
		if (!fork())
			_exit(!malloc(1024));
		wait(NULL);
	}
}

int main(int count, char **words)
{
	for (int i = 1; i < count; i++) {
		if (strcmp(words[i], "churn") == 0)
			churn_on_two_threads();
		else if (strcmp(words[i], "fork") == 0)
			fork_children();
		else if (strcmp(words[i], "little") == 0)
			free(malloc(1));
		else if (system(words[i]))
			return 1;
	}
	return 0;
}
