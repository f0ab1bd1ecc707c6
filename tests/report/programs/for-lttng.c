/* Leaks, waits for a lock and calls functions, for LTTng's helper libraries to record. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static void *kept;

static void leaf(void)
{
	kept = malloc(1001); /* @leaf */
}

static void branch(int count)
{
	while (count--)
		leaf();
}

static void allocate(void)
{
	void *stale = malloc(7001); /* @stale */

	for (int i = 0; i < 50; i++)
		free(malloc(2002)); /* @brief */
	kept = realloc(calloc(3, 1000), 300003); /* @resized */
	if (posix_memalign(&kept, 64, 4004) || !posix_memalign(&stale, 3, 5005)) /* @aligned */
		exit(1);
}

static void *wait_for_lock(void *unused)
{
	pthread_mutex_lock(&table_lock); /* @waiter */
	pthread_mutex_unlock(&table_lock);
	return unused;
}

static void contend(void)
{
	pthread_t thread;

	pthread_mutex_lock(&table_lock); /* @holder */
	pthread_create(&thread, NULL, wait_for_lock, NULL);
	/* glibc sets it to 2 when a thread waits. */
	while (__atomic_load_n(&table_lock.__data.__lock, __ATOMIC_RELAXED) != 2)
		usleep(1000);
	usleep(20000);
	pthread_mutex_unlock(&table_lock);
	pthread_join(thread, NULL);
	for (int i = 0; i < 10; i++) {
		if (i % 2 ? pthread_mutex_trylock(&table_lock) : pthread_mutex_lock(&table_lock))
			exit(1);
		pthread_mutex_unlock(&table_lock);
	}
}

int main(void)
{
	branch(3);
	branch(4);
	allocate();
	contend();
	return 0;
}
