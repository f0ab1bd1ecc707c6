/*
 * Requests that go from thread to thread, for doc/guides/requests.md. The main thread accepts jobs,
 * a second thread parses them, and a third stores them. Storing job 20 is slow.
 */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include <lttctf/tracepoint.h>

#define JOBS 40

/* Pipes serve as the queues. */
static int to_parser[2], to_storer[2];

static void add_to_backlog(int jobs)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static int waiting;

	pthread_mutex_lock(&lock);
	waiting += jobs;
	TRACEPOINT_COUNTER(pipeline, backlog, waiting);
	pthread_mutex_unlock(&lock);
}

static void put(const int queue[2], int job)
{
	if (write(queue[1], &job, sizeof(job)) != sizeof(job))
		abort();
}

static int take(const int queue[2])
{
	int job;

	if (read(queue[0], &job, sizeof(job)) != sizeof(job))
		abort();
	return job;
}

static void parse(int job)
{
	TRACEPOINT_STAGE(pipeline, parse, job); /* ends when the function returns */

	usleep(300);
}

static void store(int job)
{
	TRACEPOINT_STAGE(pipeline, store, job);

	usleep(job == 20 ? 30000 : 500);
}

static void *parser(void *unused)
{
	for (int count = 0; count < JOBS; count++) {
		int job = take(to_parser);

		parse(job);
		put(to_storer, job);
	}
	return unused;
}

static void *storer(void *unused)
{
	for (int count = 0; count < JOBS; count++) {
		int job = take(to_storer);

		store(job);
		TRACEPOINT_END(pipeline, job, job, (status, 200));
		add_to_backlog(-1);
	}
	return unused;
}

int main(void)
{
	pthread_t threads[2];

	if (pipe(to_parser) || pipe(to_storer) || pthread_create(&threads[0], NULL, parser, NULL) ||
	    pthread_create(&threads[1], NULL, storer, NULL))
		return EXIT_FAILURE;
	for (int job = 1; job <= JOBS; job++) {
		add_to_backlog(1);
		TRACEPOINT_BEGIN(pipeline, job, job, (size, job * 100));
		put(to_parser, job);
		usleep(2000);
	}
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
	return EXIT_SUCCESS;
}
