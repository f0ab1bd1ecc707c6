/* Two versions of a program. With -DLATER its lines move, and its leaks change. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef LATER
#line 1000
enum { ROUNDS = 30 };
#else
enum { ROUNDS = 10 };
#endif

static void *volatile kept;

static void *get(size_t size)
{
	return malloc(size);
}

static void steady(void)
{
	kept = get(5000);
#ifdef LATER
	kept = get(300);
#endif
	kept = get(7000);
}

static void growing(void)
{
	for (int i = 0; i < ROUNDS; i++)
		kept = get(100);
}

static void fixed(void)
{
#ifndef LATER
	kept = get(900);
#endif
}

static void *use_lock(void *lock)
{
	for (int i = 0; i < ROUNDS; i++) {
		pthread_mutex_lock(lock);
		pthread_mutex_unlock(lock);
	}
	return NULL;
}

int main(void)
{
	pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_t thread;

	steady();
	growing();
	fixed();
	pthread_create(&thread, NULL, use_lock, &lock);
	return pthread_join(thread, NULL);
}
