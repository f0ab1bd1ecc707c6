/* The steps that sessions are tested with. */
#include <err.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <lttctf/lttctf.h>
#include <lttctf/tracepoint.h>

#include "workload.h"

#define BURST 500
#define NOBODY 65534

static pthread_t flooder;
static atomic_bool is_flooding;

static void *flood(void *pause_us)
{
	while (is_flooding) {
		step_emit(BURST);
		if (pause_us)
			usleep((uintptr_t)pause_us);
	}
	return NULL;
}

/* Goes on with the main series in another thread, until `calm`. */
void step_flood(long pause_us)
{
	is_flooding = true;
	if (pthread_create(&flooder, NULL, flood, (void *)pause_us) != 0)
		errx(EXIT_FAILURE, "cannot start a thread");
}

void step_calm(long unused)
{
	(void)unused;
	is_flooding = false;
	pthread_join(flooder, NULL);
}

void step_span(long ms)
{
	TRACEPOINT_SPAN(test, query, ms);
	usleep(ms * 1000);
}

void step_slow(long ms)
{
	TRACEPOINT(test, slow, ms);
}

void step_levels(long unused)
{
	(void)unused;
	TRACEPOINT_LEVEL(ERR, level, err);
	TRACEPOINT_LEVEL(WARNING, level, warning);
	TRACEPOINT_LEVEL(INFO, level, info);
	TRACEPOINT(level, debug);
}

void step_snapshot(long expected)
{
	int asked = lttctf_snapshot();

	if (asked != expected)
		errx(EXIT_FAILURE, "%d flight recorders were asked", asked);
}

/* Emits the CPU's number on each CPU that it may use. */
void step_cpus(long unused)
{
	cpu_set_t allowed;
	cpu_set_t one;

	(void)unused;
	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		if (CPU_ISSET(cpu, &allowed) && sched_setaffinity(0, sizeof(one), &one) == 0)
			TRACEPOINT(test, on, cpu);
	}
}

/* A child that changes its user before its first event, like a server's worker, and then dies. */
void step_crashing_child(long signal_number)
{
	if (fork() == 0) {
		if (setuid(NOBODY) == 0)
			step_slow(signal_number);
		raise((int)signal_number);
	}
	wait(NULL);
}

static int64_t small_number(unsigned int *seed)
{
	static const int64_t edges[] = { INT64_MIN, INT64_MAX, 255, 256, 65535 };
	int choice = rand_r(seed) % 16;

	return choice < 11 ? choice - 4 : edges[choice - 11];
}

/* Every sort of field, with the same values in every run. */
void step_mixed(long count)
{
	static const char *const words[] = { "", "a", "ab", "b*", "idle", NULL };
	unsigned int seed = 1;

	for (long n = 0; n < count; n++) {
		int64_t wide = small_number(&seed);
		uint64_t natural = small_number(&seed);
		int8_t narrow = (int8_t)small_number(&seed);
		uint16_t port = __builtin_bswap16(small_number(&seed));
		double real = n % 17 ? (double)small_number(&seed) / 2 : NAN;
		const char *word = words[rand_r(&seed) % 6];
		int16_t list[3] = { narrow, (int16_t)wide, 2 };
		int choice = rand_r(&seed) % 4;

		TRACEPOINT(
			test, mixed, n, wide, natural, narrow, real, word,
			(single, (float)narrow / 4), (flag, (bool)(n % 3)),
			(address, (void *)natural), LTTCTF_NET(port, port),
			LTTCTF_BITS(bits, choice, 3), LTTCTF_TEXT(text, "abab", choice),
			LTTCTF_SEQUENCE(list, list, choice), LTTCTF_ARRAY(words, words, 6),
			LTTCTF_ENUM(state, narrow, (idle, 0), (busy, 1, 3), (bad, -3, -1)),
			LTTCTF_STRUCT(inner, narrow, word),
			LTTCTF_VARIANT(either, choice, wide, word, LTTCTF_STRUCT(deep, natural)));
	}
}
