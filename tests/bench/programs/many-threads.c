/* Has 1,000 threads emit ten events each, and prints its memory in KiB while all are alive. */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <lttctf/tracepoint.h>

#define THREADS 1000
#define EVENTS 10

static pthread_barrier_t barrier;

static void *emit(void *unused)
{
	for (uint64_t turn = 0; turn < EVENTS; turn++)
		TRACEPOINT(bench, event, (narrow, (uint32_t)turn), (wide, turn));
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return unused;
}

/* Private and shared pages, and the page tables. */
static long kib_in_use(void)
{
	FILE *status = fopen("/proc/self/status", "r");
	char line[256];
	long kib = 0;

	if (!status)
		err(1, "/proc/self/status");
	while (fgets(line, sizeof(line), status)) {
		if (strstr(line, "RssAnon:") || strstr(line, "RssShmem:") || strstr(line, "VmPTE:"))
			kib += strtol(strchr(line, ':') + 1, NULL, 10);
	}
	fclose(status);
	return kib;
}

int main(void)
{
	static pthread_t threads[THREADS];

	pthread_barrier_init(&barrier, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++) {
		if (pthread_create(&threads[i], NULL, emit, NULL))
			errx(1, "cannot start thread %d", i);
	}
	pthread_barrier_wait(&barrier);
	printf("%ld\n", kib_in_use());
	pthread_barrier_wait(&barrier);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
