/* Requests, stages and counters. Each step runs to its end before the next, so the order is fixed.
 */
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <lttctf/lttctf.h>
#include <lttctf/tracepoint.h>

static int count = 10;

static void on_thread(void *(*step)(void *), long key)
{
	pthread_t thread;

	pthread_create(&thread, NULL, step, (void *)key);
	pthread_join(thread, NULL);
}

static void *begin(void *argument)
{
	long key = (long)argument;

	TRACEPOINT_BEGIN(app, request, key, (size, key * 10));
	return NULL;
}

static void *parse(void *key)
{
	TRACEPOINT_STAGE(app, parse, (long)key);

	usleep(key == (void *)2 ? 20000 : 0); /* @parse */
	return NULL;
}

static void *store(void *key)
{
	TRACEPOINT_STAGE(app, store, (long)key);

	{
		TRACEPOINT_SPAN(app, write);
		usleep(key == (void *)2 ? 30000 : 0); /* @store */
	}
	TRACEPOINT_END(app, request, (long)key, (status, key == (void *)2 ? 500 : 200));
	return NULL;
}

/* Request 2 begins first and ends last. */
static void handoff(void)
{
	for (long key = 2; key >= 0; key--)
		on_thread(begin, key);
	for (long key = 0; key <= 2; key++) {
		on_thread(parse, key);
		usleep(key == 2 ? 40000 : 0);
		on_thread(store, key);
	}
}

static void mistakes(void)
{
	TRACEPOINT_BEGIN(app, request, 1, (turn, 1));
	TRACEPOINT_BEGIN(app, other, 1);
	TRACEPOINT_BEGIN(app, request, 1, (turn, 2));
	TRACEPOINT_END(app, request, 1);
	TRACEPOINT_END(app, other, 1);
	TRACEPOINT_END(app, request, 7);
	on_thread(begin, 3);
	if (!fork()) {
		TRACEPOINT_END(app, request, 3L);
		_exit(0);
	}
	wait(NULL);
	usleep(20000);
}

static void *end_all(void *unused)
{
	for (long key = 0; key < count; key++) {
		TRACEPOINT_STAGE(app, store, key);
		TRACEPOINT_END(app, request, key, (status, 200));
	}
	return unused;
}

/* All are open at once. */
static void many(void)
{
	for (long key = 0; key < count; key++)
		begin((void *)key);
	on_thread(end_all, 0);
}

/* It ends the request when a line comes. */
static void stuck(void)
{
	char byte;

	on_thread(begin, 5);
	if (write(1, "begun\n", 6) == 6 && read(0, &byte, 1) == 1)
		TRACEPOINT_END(app, request, 5L);
}

static void *serve_in_stages(void *key)
{
	for (int i = 0; i < count; i++) {
		TRACEPOINT_STAGE(app, step, (long)key);
	}
	return NULL;
}

/* The first stage is still open while the others run, and the request begins inside it. */
static void overlap(void)
{
	TRACEPOINT_STAGE(app, accept, 2L);

	begin((void *)2);
	on_thread(serve_in_stages, 2);
	on_thread(store, 2);
}

static pthread_mutex_t model_lock = PTHREAD_MUTEX_INITIALIZER;
static char is_open[2][32];
static int paired, reused, strays;

static void *act_at_random(void *argument)
{
	unsigned int seed = (unsigned int)(long)argument;

	for (int i = 0; i < count; i++) {
		int name = rand_r(&seed) % 2, key = rand_r(&seed) % 32, begins = rand_r(&seed) % 2;

		pthread_mutex_lock(&model_lock);
		if (name && begins)
			TRACEPOINT_BEGIN(app, request, key, (size, 1));
		else if (name)
			TRACEPOINT_END(app, request, key);
		else if (begins)
			TRACEPOINT_BEGIN(app, other, key, (size, 1));
		else
			TRACEPOINT_END(app, other, key);
		paired += !begins && is_open[name][key];
		strays += !begins && !is_open[name][key];
		reused += begins && is_open[name][key];
		is_open[name][key] = (char)begins;
		pthread_mutex_unlock(&model_lock);
	}
	return NULL;
}

/* Prints how many requests are whole, reused and never ended, and how many ends are stray. */
static void at_random(void)
{
	pthread_t threads[4];
	int unended = 0;

	for (long i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, act_at_random, (void *)(i + 1));
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	for (int key = 0; key < 32; key++)
		unended += is_open[0][key] + is_open[1][key];
	printf("%d %d %d %d\n", paired, reused, unended, strays);
}

static void counters(void)
{
	TRACEPOINT_COUNTER(app, depth, 10);
	usleep(10000);
	TRACEPOINT_COUNTER(app, depth, -4);
	usleep(30000);
	TRACEPOINT_COUNTER(app, depth, 2);
	TRACEPOINT_COUNTER(app, load_end, 0.25);
	TRACEPOINT_COUNTER(app, load_end, NAN);
	TRACEPOINT(app, done);
}

static void huge(void)
{
	TRACEPOINT_COUNTER(app, huge, 1e308);
	usleep(1000);
	TRACEPOINT_COUNTER(app, huge, 1.5e308);
}

static void declared(void)
{
	const struct lttctf_field_spec fields[] = { { .name = "id", .type = LTTCTF_TYPE_UINT32 },
						    { .name = "text",
						      .type = LTTCTF_TYPE_STRING } };
	const struct lttctf_field_value values[] = { { .as.natural = 9 }, { .as.pointer = "x" } };
	struct lttctf_tracepoint *first, *last, *stage, *level, *refused;
	struct lttctf_span span;

	if (lttctf_declare_as(&first, LTTCTF_ROLE_REQUEST_BEGIN, "app:job", 7, fields, 2) ||
	    lttctf_declare_as(&last, LTTCTF_ROLE_REQUEST_END, "app:job", 7, fields, 1) ||
	    lttctf_declare_as(&stage, LTTCTF_ROLE_STAGE_BEGIN, "app:work", 7, fields, 1) ||
	    lttctf_declare_as(&level, LTTCTF_ROLE_COUNTER, "app:level", 7, fields, 1))
		exit(1);
	for (int role = LTTCTF_ROLE_SPAN_END; role < 10; role++) {
		if (!lttctf_declare_as(&refused, role, "app:bad", 7, fields + 1, 1) ||
		    !lttctf_declare_as(&refused, role, "app:bad", 7, NULL, 0))
			exit(2);
	}
	lttctf_record(first, values, 2);
	lttctf_record_begin(stage, &span, values, 1);
	lttctf_record(level, values, 1);
	lttctf_record_end(&span);
	lttctf_record(last, values, 1);
}

static void joined(void)
{
	static const unsigned char bytes[16] = { 0xab, [15] = 0xcd };
	static const char *const ids[] = {
		"4BF92F3577B34DA6A3CE929D0E0E4736",
		"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01", "", "junk"
	};
	const int list[] = { 1, -2 };
	TRACEPOINT_SPAN(app, loop);

	for (long key = 0; key < 4; key++) {
		TRACEPOINT_BEGIN(app, request, key, (trace_id, ids[key]));
		on_thread(store, key);
	}
	TRACEPOINT_SPAN(app, types, LTTCTF_ARRAY(trace_id, bytes, 16), (parent_span_id, 0x1234),
			(text, "\"a\"\n\xff"), (largest, UINT64_MAX), (real, 1.5), (odd, -INFINITY),
			LTTCTF_STRUCT(inner, LTTCTF_ARRAY(list, list, 2)));
}

static void headers(void)
{
	static const char *const headers[] = {
		" 00-0af7651916cd43dd8448eb211c80319c-0000000000000001-01\r\n",
		"01-0af7651916cd43dd8448eb211c80319c-0000000000000002-01-more",
		"00-0af7651916cd43dd8448eb211c80319c-0000000000000003-01-more",
		"00-0af7651916cd43dd8448eb211c80319c-z000000000000004-01",
	};

	for (int i = 0; i < 4; i++) {
		TRACEPOINT_SPAN(app, serve, (trace_id, headers[i]));
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = { { "handoff", handoff },	{ "mistakes", mistakes }, { "many", many },
		      { "stuck", stuck },	{ "overlap", overlap },	  { "counters", counters },
		      { "declared", declared }, { "joined", joined },	  { "random", at_random },
		      { "huge", huge },		{ "headers", headers } };

	count = argc > 2 ? atoi(argv[2]) : count;
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		if (strcmp(argv[1], cases[i].name) == 0)
			cases[i].run();
	}
	return 0;
}
