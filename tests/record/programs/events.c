/* The steps that emit events. */
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <lttctf/tracepoint.h>

#include "hash.h"
#include "workload.h"

#define MOST_THREADS 64

struct worker {
	pthread_t thread;
	pid_t tid;
	struct writer writer;
	pthread_barrier_t *all_have_started;
};

struct writer main_writer;
static long events_of_each_thread = 1;

struct writer new_writer(void)
{
	static uint32_t last_id;

	return (struct writer){ .id = ++last_id };
}

void emit_one(struct writer *writer)
{
	uint64_t serial = writer->serial++;

	TRACEPOINT(test, count, (writer, writer->id), serial, (hash, hash_of(writer->id, serial)));
}

void step_emit(long count)
{
	while (count--)
		emit_one(&main_writer);
}

void step_each(long count)
{
	events_of_each_thread = count;
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	char name[16];

	worker->tid = gettid();
	snprintf(name, sizeof(name), "worker-%u", worker->writer.id % MOST_WRITERS);
	pthread_setname_np(pthread_self(), name);
	emit_one(&worker->writer);
	if (worker->all_have_started)
		pthread_barrier_wait(worker->all_have_started);
	for (long i = 1; i < events_of_each_thread; i++)
		emit_one(&worker->writer);
	return NULL;
}

static void start(struct worker *worker, pthread_barrier_t *barrier)
{
	*worker = (struct worker){ .writer = new_writer(), .all_have_started = barrier };
	if (pthread_create(&worker->thread, NULL, work, worker) != 0)
		errx(EXIT_FAILURE, "cannot start a thread");
}

void step_together(long threads)
{
	struct worker workers[MOST_THREADS];
	pthread_barrier_t barrier;

	pthread_barrier_init(&barrier, NULL, threads);
	for (long i = 0; i < threads; i++)
		start(&workers[i], &barrier);
	for (long i = 0; i < threads; i++)
		pthread_join(workers[i].thread, NULL);
	pthread_barrier_destroy(&barrier);
}

void step_in_turn(long threads)
{
	struct worker worker;

	while (threads--) {
		start(&worker, NULL);
		pthread_join(worker.thread, NULL);
		/* A join returns a moment before the kernel forgets the thread. */
		while (tgkill(getpid(), worker.tid, 0) == 0)
			sched_yield();
	}
}

#define KIND(tens, units) TRACEPOINT(kind, k##tens##units, (kind, tens##units), round);
#define FIVE_KINDS(tens, a, b, c, d, e) \
	KIND(tens, a) KIND(tens, b) KIND(tens, c) KIND(tens, d) KIND(tens, e)
#define TEN_KINDS(tens) FIVE_KINDS(tens, 0, 1, 2, 3, 4) FIVE_KINDS(tens, 5, 6, 7, 8, 9)

/* Each round is kind:k10 to kind:k59. */
void step_kinds(long rounds)
{
	for (long round = 0; round < rounds; round++) {
		TEN_KINDS(1) TEN_KINDS(2) TEN_KINDS(3) TEN_KINDS(4) TEN_KINDS(5)
	}
}

void step_text(long length)
{
	static char text[1 << 20];

	memset(text, 'x', length);
	text[length] = '\0';
	TRACEPOINT(test, text, text);
}

static int64_t wall_clock_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* The true time of test:clock lies between its own field and the number that is printed. */
void step_clock(long unused)
{
	(void)unused;
	TRACEPOINT(test, clock, (before, wall_clock_ns()));
	printf("%ld\n", (long)wall_clock_ns());
}
