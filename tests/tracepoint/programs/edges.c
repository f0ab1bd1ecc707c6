/* Runs the case that its argument names. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include <lttctf/tracepoint.h>

static atomic_int stop;
static atomic_int signals;

static void evaluation(void)
{
	int calls = 0;

	errno = EDOM;
	TRACEPOINT(t, on, (a, ++calls), LTTCTF_HEX(b, ++calls), LTTCTF_STRUCT(s, (c, ++calls)),
		   LTTCTF_TEXT(d, (++calls, "text"), ++calls - 3), LTTCTF_BITS(e, ++calls, 8));
	TRACEPOINT(off, point, (a, ++calls));
	TRACEPOINT_SPAN(off, span, (a, ++calls));
	TRACEPOINT_PRINTF("%d", ++calls);
	printf("%d %d %d %d\n", calls, errno == EDOM, TRACEPOINT_ENABLED(t, any),
	       TRACEPOINT_ENABLED(off, point));
}

static int leave_by(int way)
{
	TRACEPOINT_SPAN_LEVEL(INFO, t, outer, way);
	{
		TRACEPOINT_SPAN(t, inner);
		if (way == 0)
			return 0;
		if (way == 1)
			goto out;
	}
	for (;;) {
		TRACEPOINT_SPAN(t, inner);
		break;
	}
out:
	TRACEPOINT(t, out);
	return 0;
}

static void spans(void)
{
	for (int way = 0; way < 3; way++)
		leave_by(way);
}

static void levels(void)
{
#define DEBUG 1
	TRACEPOINT_LEVEL(EMERG, t, level);
	TRACEPOINT_LEVEL(ALERT, t, level);
	TRACEPOINT_LEVEL(CRIT, t, level);
	TRACEPOINT_LEVEL(ERR, t, level);
	TRACEPOINT_LEVEL(WARNING, t, level);
	TRACEPOINT_LEVEL(NOTICE, t, level);
	TRACEPOINT_LEVEL(INFO, t, level);
	TRACEPOINT_LEVEL(DEBUG, t, level);
	TRACEPOINT(t, level);
}

static void formats(void)
{
	errno = ENOENT;
	TRACEPOINT_PRINTF("plain");
	for (int width = 511; width <= 512; width++)
		TRACEPOINT_PRINTF("%0*d", width, 7);
	TRACEPOINT_PRINTF("%0*d", 200000, 7);
	TRACEPOINT_PRINTF("bad %ls", L"\x20ac");
	printf("%d\n", errno == ENOENT);
}

/* So many letters, and then memory that cannot be read. */
static void *before_a_hole(size_t size)
{
	size_t page = sysconf(_SC_PAGESIZE);
	char *pages =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memset(pages, 'x', page);
	mprotect(pages + page, page, PROT_NONE);
	return pages + page - size;
}

static void unterminated(void)
{
	char(*last)[3] = before_a_hole(3);

	TRACEPOINT(t, last, (array, *last), LTTCTF_TEXT(text, *last, 3));
}

static void flexible(void)
{
	static struct {
		int count;
		char text[];
	} * standard;
	static struct {
		int count;
		__extension__ char text[0];
	} * zero;
	static struct {
		int count;
		char text[1];
	} * one;
	volatile size_t size = 8;
	char variable[size];
	const char constant[2] = { 'a', 'b' };

	standard = calloc(1, 32);
	memcpy(standard->text, "member", sizeof("member"));
	memcpy(variable, "varies", sizeof("varies"));
	zero = (void *)standard;
	one = (void *)standard;
	TRACEPOINT(t, flexible, (standard, standard->text), (zero, zero->text), (one, one->text),
		   variable, constant);
}

static void sizes(void)
{
	static char text[200001];
	const char *texts[] = { text, text };
	volatile int negative = -1;

	memset(text, 'x', sizeof(text) - 1);
	TRACEPOINT(t, large, (text, text + sizeof(text) - 1 - 100000));
	TRACEPOINT(t, too_large, text);
	TRACEPOINT(t, too_large, LTTCTF_SEQUENCE(bytes, text, sizeof(text)));
	TRACEPOINT(t, too_large, LTTCTF_SEQUENCE(texts, texts, 2));
	TRACEPOINT(t, too_large, LTTCTF_SEQUENCE(texts, texts, negative));
	TRACEPOINT(t, too_large,
		   LTTCTF_SEQUENCE(words, (uint64_t *)texts, (UINT64_C(1) << 61) + 1));
	TRACEPOINT(t, after);
}

/* Far enough to go round the ring, after which it has more room ready than any event may take. */
static void sizes_in_a_used_ring(void)
{
	static char text[200001];
	const char *bytes = before_a_hole(8);
	volatile int negative = -1;

	memset(text, 'x', sizeof(text) - 1);
	for (int i = 0; i < 120; i++) {
		TRACEPOINT(t, filler, (text, text + sizeof(text) - 1 - 50000));
		TRACEPOINT(t, too_large, text);
		TRACEPOINT(t, too_large, LTTCTF_SEQUENCE(bytes, bytes, negative));
	}
}

static void negative_counts(void)
{
	const void *junk = before_a_hole(8);
	const char *names[] = { "xxx" };
	volatile int negative = -1;

	TRACEPOINT(t, lists, LTTCTF_TEXT(text, junk, negative),
		   LTTCTF_SEQUENCE(names, (const char *const *)junk, negative));
	TRACEPOINT(t, lists, LTTCTF_TEXT(text, junk, 3), LTTCTF_SEQUENCE(names, names, 1));
}

static char changing_text[] = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa";

static void *change_text(void *unused)
{
	for (volatile char *middle = &changing_text[20]; !stop;)
		*middle = *middle ? '\0' : 'a';
	return unused;
}

static void changing(void)
{
	const char *texts[] = { changing_text, changing_text };
	pthread_t thread;

	pthread_create(&thread, NULL, change_text, NULL);
	for (int i = 0; i < 50000; i++)
		TRACEPOINT(t, changing, (text, changing_text), LTTCTF_ARRAY(texts, texts, 2),
			   (after, 12345));
	stop = 1;
	pthread_join(thread, NULL);
}

static void on_signal(int number)
{
	TRACEPOINT_SPAN(t, handler, LTTCTF_ENUM(number, number, SIGALRM), (text, "signal"));
	signals++;
}

static void handlers(void)
{
	struct sigaction action = { .sa_handler = on_signal };
	struct itimerval often = { { 0, 200 }, { 0, 200 } };
	int turns = 0;

	sigaction(SIGALRM, &action, NULL);
	setitimer(ITIMER_REAL, &often, NULL);
	for (; signals < 50; turns++) {
		TRACEPOINT_SPAN(t, work, (text, "main"));
	}
	signal(SIGALRM, SIG_IGN);
	printf("%d %d\n", turns, signals);
}

static void *emit_until_stopped(void *count)
{
	do
		TRACEPOINT(t, busy, (text, "thread"));
	while (++*(int *)count < 100000 && !stop);
	return NULL;
}

static void unloading(void)
{
	pthread_t thread;
	int count = 0;

	pthread_create(&thread, NULL, emit_until_stopped, &count);
	for (int i = 0; i < 100; i++) {
		void *plugin = dlopen(i % 2 ? "./odd.so" : "./even.so", RTLD_NOW);
		void (*run)(void);

		*(void **)&run = dlsym(plugin, "run");
		run();
		dlclose(plugin);
	}
	stop = 1;
	pthread_join(thread, NULL);
	printf("%d\n", count);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {
		{ "evaluation", evaluation },
		{ "spans", spans },
		{ "levels", levels },
		{ "formats", formats },
		{ "unterminated", unterminated },
		{ "sizes", sizes },
		{ "sizes_in_a_used_ring", sizes_in_a_used_ring },
		{ "negative_counts", negative_counts },
		{ "flexible", flexible },
		{ "changing", changing },
		{ "handlers", handlers },
		{ "unloading", unloading },
	};

	for (size_t i = 0; argc == 2 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (strcmp(argv[1], cases[i].name) == 0) {
			cases[i].run();
			return 0;
		}
	}
	return 2;
}
