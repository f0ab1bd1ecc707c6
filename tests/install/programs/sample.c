/* The program of the stored traces: sample kinds|losses|many|clock */
#include <arpa/inet.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <lttctf/tracepoint.h>

enum state { IDLE, BUSY };

static void allocate(void)
{
	void *volatile block = malloc(4321);

	free(block);
}

static void kinds(void)
{
	static const short numbers[] = { -1, 2, 300 };

	TRACEPOINT_SPAN(sample, work, (job, 7));
	TRACEPOINT(sample, scalars, (small, (int8_t)-128), (large, UINT64_MAX), (truth, (bool)true),
		   (half, 0.5F), (real, -1.25e100), (text, "héllo"));
	TRACEPOINT(sample, integers, LTTCTF_HEX(mask, 0xbeefU), LTTCTF_NET(port, htons(8080)),
		   LTTCTF_BITS(bits, -3, 5), LTTCTF_ENUM(state, BUSY, IDLE, BUSY));
	TRACEPOINT(sample, lists, LTTCTF_ARRAY(array, numbers, 3),
		   LTTCTF_SEQUENCE(sequence, numbers, 2), LTTCTF_TEXT(text, "abcdef", 3));
	TRACEPOINT(sample, nested, LTTCTF_STRUCT(point, (x, 1), (y, -2)),
		   LTTCTF_VARIANT(result, 1, (number, 5), (word, "five")));
	allocate();
	if (open("/nonexistent", O_RDONLY) >= 0)
		abort();
}

/* Every tenth event is too large for any buffer. */
static void losses(void)
{
	static char text[200000];

	for (int number = 0; number < 100; number++) {
		memset(text, number % 10 == 5 ? 'x' : 0, sizeof(text) - 1);
		TRACEPOINT(sample, count, number, text);
	}
}

static void many(void)
{
	for (int number = 0; number < 1000; number++)
		TRACEPOINT(sample, count, number);
}

static void tell_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	TRACEPOINT(sample, time, (seconds, now.tv_sec));
}

/* The pauses let the daemon read the clocks before and after the step. */
static void step_clock(void)
{
	tell_time();
	sleep(1);
	if (system("env -u LD_PRELOAD ./warp wall=3600000000000") != 0) // NOLINT(cert-env33-c)
		abort();
	sleep(1);
	tell_time();
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} parts[] = {
		{ "kinds", kinds }, { "losses", losses }, { "many", many }, { "clock", step_clock }
	};

	for (size_t i = 0; argc == 2 && i < sizeof(parts) / sizeof(*parts); i++) {
		if (strcmp(argv[1], parts[i].name) == 0) {
			parts[i].run();
			return EXIT_SUCCESS;
		}
	}
	return EXIT_FAILURE;
}
