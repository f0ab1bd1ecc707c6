/* Calls add() 1,000 times in each of four threads, in a parent and its child. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sample.h"

#define THREADS 4

static void *count(void *unused)
{
	for (int sum = 0; sum < 1000;)
		sum = add(sum, 1);
	return unused;
}

int main(void)
{
	pthread_t threads[THREADS];
	pid_t child = fork();

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, count, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return child && wait(NULL) != child;
}
