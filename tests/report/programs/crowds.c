/* Many threads at one lock, or many locks in one thread: crowds WAY COUNT. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifndef TURNS
#define TURNS 8000
#endif

enum { MOST = 2000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static pthread_t threads[MOST];
static _Atomic int arrived;
static int count;

static void *take_turns(void *unused)
{
	arrived++;
	for (int i = 0; i < TURNS / count; i++) {
		pthread_mutex_lock(&mutex);
		if (i % 8 == 0)
			sched_yield();
		pthread_mutex_unlock(&mutex);
	}
	return unused;
}

static void *read_together(void *unused)
{
	arrived++;
	for (int i = 0; i < TURNS / count; i++) {
		pthread_rwlock_rdlock(&rwlock);
		pthread_barrier_wait(&barrier);
		pthread_rwlock_unlock(&rwlock);
	}
	return unused;
}

static void *wake_together(void *unused)
{
	static _Atomic int sleepers, round;

	arrived++;
	pthread_mutex_lock(&mutex);
	while (round < TURNS / count) {
		struct timespec deadline = { time(NULL) + 1000 + rand() % 1000, 0 };
		int mine = round;

		if (++sleepers == count) {
			sleepers = 0;
			round++;
			pthread_cond_broadcast(&condition);
		}
		while (round == mine)
			pthread_cond_timedwait(&condition, &mutex, &deadline);
	}
	pthread_mutex_unlock(&mutex);
	return unused;
}

static void run_threads(void *(*function)(void *))
{
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 1 << 17);
	pthread_barrier_init(&barrier, NULL, count);
	pthread_mutex_lock(&mutex);
	for (int i = 0; i < count; i++)
		pthread_create(&threads[i], &attributes, function, NULL);
	while (arrived < count)
		usleep(1000);
	pthread_mutex_unlock(&mutex);
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static void hold_many(void)
{
	static pthread_mutex_t stripes[TURNS];

	for (int first = 0; first + count <= TURNS; first += count) {
		for (int i = 0; i < count; i++)
			pthread_mutex_lock(&stripes[first + i]);
		for (int i = 0; i < count; i++)
			pthread_mutex_unlock(&stripes[first + i]);
	}
}

int main(int argc, char **argv)
{
	count = atoi(argv[argc - 1]);
	if (strcmp(argv[1], "waiters") == 0)
		run_threads(take_turns);
	else if (strcmp(argv[1], "readers") == 0)
		run_threads(read_together);
	else if (strcmp(argv[1], "sleepers") == 0)
		run_threads(wake_together);
	else
		hold_many();
	return 0;
}
