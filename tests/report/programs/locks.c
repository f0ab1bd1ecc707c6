/* Contends for locks in the way that its argument names. Threads wait for states, not for times. */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t second = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t third = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t catalogue = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t work = PTHREAD_COND_INITIALIZER;
static _Atomic int started_tid;
static _Atomic int may_cross;

static void introduce(const char *name)
{
	pthread_setname_np(pthread_self(), name);
	started_tid = gettid();
}

/* The kernel says what the thread sleeps in, and on which address. */
static void await_sleep_on(int tid, const void *object, size_t size)
{
	unsigned long address = 0;
	long call = -1;
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/task/%d/syscall", tid);
	while (call != SYS_futex || address - (unsigned long)object >= size) {
		FILE *file = fopen(path, "r");

		usleep(1000);
		if (fscanf(file, "%ld %lx", &call, &address) != 2)
			call = -1;
		fclose(file);
	}
}

static pthread_t start(void *(*function)(void *), const void *object, size_t size)
{
	pthread_t thread;

	started_tid = 0;
	pthread_create(&thread, NULL, function, NULL);
	while (!started_tid)
		usleep(1000);
	if (object)
		await_sleep_on(started_tid, object, size);
	return thread;
}

static void *idle(void *unused)
{
	introduce("idler");
	pthread_mutex_lock(&table_lock);
	while (!unused)
		pthread_cond_wait(&work, &table_lock); /* @idle */
	return unused;
}

static void *want_table(void *unused)
{
	introduce("victim");
	pthread_mutex_lock(&table_lock); /* @victim */
	pthread_mutex_unlock(&table_lock);
	return unused;
}

static void *write_catalogue(void *unused)
{
	introduce("writer");
	pthread_rwlock_wrlock(&catalogue);
	pthread_rwlock_unlock(&catalogue);
	return unused;
}

static void contend(void)
{
	pthread_t thread;

	start(idle, &work, sizeof(work));
	for (int i = 0; i < 3; i++) {
		pthread_mutex_lock(&table_lock); /* @hog */
		thread = start(want_table, &table_lock, sizeof(table_lock));
		pthread_mutex_unlock(&table_lock);
		pthread_join(thread, NULL);
	}
	pthread_rwlock_rdlock(&catalogue); /* @reader */
	thread = start(write_catalogue, &catalogue, sizeof(catalogue));
	pthread_rwlock_unlock(&catalogue);
	pthread_join(thread, NULL);
}

static void nest(pthread_mutex_t *outer, pthread_mutex_t *inner, int (*take)(pthread_mutex_t *))
{
	pthread_mutex_lock(outer);
	take(inner); /* @inner */
	pthread_mutex_unlock(inner);
	pthread_mutex_unlock(outer);
}

static void invert(void)
{
	nest(&first, &second, pthread_mutex_lock);
	nest(&second, &third, pthread_mutex_lock);
	nest(&third, &first, pthread_mutex_lock);
	nest(&third, &first, pthread_mutex_lock);
}

static void keep_order(void)
{
	nest(&first, &second, pthread_mutex_lock);
	nest(&second, &first, pthread_mutex_trylock);
	nest(&first, &third, pthread_mutex_lock);
	pthread_mutex_destroy(&third);
	pthread_mutex_init(&third, NULL);
	nest(&third, &first, pthread_mutex_lock);
}

static void *go_forwards(void *unused)
{
	pthread_mutex_lock(&first);
	introduce("forwards");
	while (!may_cross)
		usleep(1000);
	pthread_mutex_lock(&second); /* @forwards */
	return unused;
}

static void *go_backwards(void *unused)
{
	pthread_mutex_lock(&second);
	introduce("backwards");
	pthread_mutex_lock(&first); /* @backwards */
	return unused;
}

static void deadlock(void)
{
	int tid;

	start(go_forwards, NULL, 0);
	tid = started_tid;
	start(go_backwards, &first, sizeof(first));
	may_cross = 1;
	await_sleep_on(tid, &second, sizeof(second));
}

static void *await_cancellation(void *unused)
{
	introduce("cancelled");
	pthread_mutex_lock(&first);
	while (!unused)
		pthread_cond_wait(&work, &first);
	return unused;
}

static void *quit(void *unused)
{
	introduce("quitter");
	pthread_exit(unused);
}

static void outlive(void)
{
	pthread_t thread = start(await_cancellation, &work, sizeof(work));

	pthread_cancel(thread);
	pthread_join(thread, NULL);
	pthread_join(start(quit, NULL, 0), NULL);
}

static void reuse(void)
{
	static union {
		sem_t semaphore;
		pthread_mutex_t mutex;
		pthread_rwlock_t rwlock;
	} room;

	sem_init(&room.semaphore, 0, 1);
	sem_wait(&room.semaphore);
	pthread_mutex_init(&room.mutex, NULL);
	pthread_mutex_lock(&room.mutex);
	pthread_mutex_unlock(&room.mutex);
	pthread_rwlock_init(&room.rwlock, NULL);
	pthread_rwlock_rdlock(&room.rwlock);
	pthread_rwlock_rdlock(&room.rwlock);
}

static void invert_around_many(void)
{
	static pthread_mutex_t between[20];

	pthread_mutex_lock(&first);
	for (size_t i = 0; i < sizeof(between) / sizeof(*between); i++)
		(void)pthread_mutex_trylock(&between[i]);
	pthread_mutex_lock(&second);
	pthread_mutex_unlock(&first);
	pthread_mutex_lock(&first);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		contend();
	else if (strcmp(argv[1], "invert") == 0)
		invert();
	else if (strcmp(argv[1], "keep-order") == 0)
		keep_order();
	else if (strcmp(argv[1], "outlive") == 0)
		outlive();
	else if (strcmp(argv[1], "many") == 0)
		invert_around_many();
	else if (strcmp(argv[1], "reuse") == 0)
		reuse();
	else
		deadlock();
	return 0;
}
