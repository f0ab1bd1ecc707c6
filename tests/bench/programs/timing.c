#include "tests/bench/programs/timing.h"

#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "liblttctf/shared/clock.h"

enum { MAX_THREADS = 1024 };

static struct {
	bench_loop *loop;
	uint64_t warm_up;
	uint64_t count;
	pthread_barrier_t all_warm;
	_Atomic uint64_t processor_ns;
} job;

static uint64_t parse_count(const char *text, uint64_t limit)
{
	char *end;
	uint64_t count = strtoull(text, &end, 10);

	if (*end || count < 1 || count > limit)
		errx(2, "\"%s\" is not a count from 1 to %ju", text, (uintmax_t)limit);
	return count;
}

static void *time_loop(void *elapsed_ns)
{
	uint64_t processor_start;
	uint64_t start;

	job.loop(0, job.warm_up);
	pthread_barrier_wait(&job.all_warm);
	processor_start = lttctf_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	start = lttctf_monotonic_ns();
	job.loop(job.warm_up, job.count);
	*(uint64_t *)elapsed_ns = lttctf_monotonic_ns() - start;
	job.processor_ns += lttctf_clock_ns(CLOCK_THREAD_CPUTIME_ID) - processor_start;
	return NULL;
}

int bench_main(int argc, char **argv, bench_loop *loop)
{
	static pthread_t threads[MAX_THREADS];
	static uint64_t elapsed_ns[MAX_THREADS];
	unsigned int thread_count;
	uint64_t slowest_ns;

	if (argc != 4)
		errx(2, "the arguments are WARM-UP COUNT THREADS");
	job.loop = loop;
	job.warm_up = parse_count(argv[1], UINT32_MAX);
	job.count = parse_count(argv[2], UINT32_MAX);
	thread_count = parse_count(argv[3], MAX_THREADS);
	pthread_barrier_init(&job.all_warm, NULL, thread_count);

	/* The main thread takes part, since libc is faster in a process that has no other. */
	for (unsigned int i = 1; i < thread_count; i++) {
		if (pthread_create(&threads[i], NULL, time_loop, &elapsed_ns[i]))
			errx(1, "cannot start thread %u", i);
	}
	time_loop(&slowest_ns);
	for (unsigned int i = 1; i < thread_count; i++) {
		pthread_join(threads[i], NULL);
		if (elapsed_ns[i] > slowest_ns)
			slowest_ns = elapsed_ns[i];
	}
	printf("ns_each %.4f\n", (double)slowest_ns / (double)job.count);
	printf("processor_ns_each %.4f\n",
	       (double)job.processor_ns / (double)(job.count * thread_count));
	return 0;
}
