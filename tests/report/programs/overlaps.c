/*
 * Begins and ends spans in a random order, on threads that take turns. Each end follows an
 * app:ending that names its span. The arguments are a seed and the number of threads.
 */
#include <lttctf/lttctf.h>
#include <lttctf/tracepoint.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#define SLOTS 12
#define STEPS 600
#define MAX_THREADS 8

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turn_changed = PTHREAD_COND_INITIALIZER;
static struct lttctf_tracepoint *request;
static struct lttctf_span spans[SLOTS];
static int ids[SLOTS];
static unsigned int seed;
static long thread_count;
static long turn;
static int steps;

static void end(int slot)
{
	TRACEPOINT(app, ending, (id, ids[slot]));
	lttctf_record_end(&spans[slot]);
	ids[slot] = 0;
}

static void step(void)
{
	int slot = rand_r(&seed) % SLOTS;

	steps++;
	if (ids[slot]) {
		end(slot);
		return;
	}
	ids[slot] = steps;
	lttctf_record_begin(request, &spans[slot],
			    &(struct lttctf_field_value){ .as.integer = steps }, 1);
}

static void *work(void *number)
{
	pthread_mutex_lock(&lock);
	while (steps < STEPS) {
		if (turn != (long)number) {
			pthread_cond_wait(&turn_changed, &lock);
			continue;
		}
		step();
		turn = rand_r(&seed) % thread_count;
		pthread_cond_broadcast(&turn_changed);
	}
	pthread_mutex_unlock(&lock);
	return NULL;
}

int main(int argc, char **argv)
{
	const struct lttctf_field_spec field = { .name = "id", .type = LTTCTF_TYPE_INT32 };
	pthread_t threads[MAX_THREADS];

	if (argc != 3 ||
	    lttctf_declare_span(&request, "app:request", LTTCTF_LEVEL_DEBUG, &field, 1))
		return 2;
	seed = strtoul(argv[1], NULL, 10);
	thread_count = strtol(argv[2], NULL, 10);
	for (long i = 0; i < thread_count; i++)
		pthread_create(&threads[i], NULL, work, (void *)i);
	for (long i = 0; i < thread_count; i++)
		pthread_join(threads[i], NULL);
	for (int slot = 0; slot < SLOTS; slot++) {
		if (ids[slot])
			end(slot);
	}
	return 0;
}
