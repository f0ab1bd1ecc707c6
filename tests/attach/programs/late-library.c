/* A library and a plugin for late.c. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

int old_cond_signal(void *condition);
__asm__(".symver old_cond_signal, pthread_cond_signal@GLIBC_2.2.5");

static void *block;

int library_sum(int left, int right)
{
	return left + right;
}

void library_add_up(void)
{
	library_sum(1, 2);
}

void library_allocate(void)
{
	block = malloc(5001);
}

void library_free(void)
{
	free(block);
	block = NULL;
}

/* The old version allocates the condition variable, and the new one does not. */
void library_signal_the_old_way(void)
{
	void *condition = NULL;

	if (old_cond_signal(&condition) != 0 || !condition)
		_exit(1);
}

__attribute__((constructor)) static void start(void)
{
	(void)access("constructor", F_OK);
}
