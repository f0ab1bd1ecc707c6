/* Allocates in the way that its argument names. The tests find the marked lines by their comments.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, TURNS = 20000 };

static void *volatile kept;

static void *xmalloc(size_t size)
{
	return malloc(size); /* @xmalloc */
}

static void leak(void)
{
	void *aligned;

	for (int i = 0; i < 500; i++)
		kept = xmalloc(100); /* @many */
	for (int i = 0; i < 36; i++)
		kept = strdup("sixteen letters."); /* @strdup */
	kept = calloc(7, 11); /* @calloc */
	kept = realloc(malloc(5), 300000); /* @realloc */
	if (posix_memalign(&aligned, 64, 9) == 0) /* @aligned */
		kept = aligned;
	free(realloc(NULL, 1000));
	kept = malloc(3); /* @unresized */
	if (realloc(kept, (size_t)1 << 50))
		abort();
	kept = realloc(malloc(2000), 0);
	puts("done");
}

static void peak(void)
{
	void *small[10];
	void *large;

	free(malloc(70000));
	for (int i = 0; i < 10; i++)
		small[i] = malloc(1000); /* @small */
	large = malloc(90000); /* @large */
	free(large);
	for (int i = 0; i < 10; i++)
		free(small[i]);
	for (int i = 0; i < 777; i++)
		free(malloc(8)); /* @busy */
}

/* Each block is moved by one thread and freed by another, so addresses go round among them. */
static void *pass_blocks(void *unused)
{
	static void *mailbox;

	for (int i = 0; i < TURNS; i++)
		free(__atomic_exchange_n(&mailbox, realloc(malloc(1100), 2200 + i % 3 * 1000),
					 __ATOMIC_ACQ_REL));
	free(__atomic_exchange_n(&mailbox, NULL, __ATOMIC_ACQ_REL));
	kept = malloc(13); /* @thread */
	return unused;
}

static void threads(void)
{
	pthread_t ids[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&ids[i], NULL, pass_blocks, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(ids[i], NULL);
}

static void family(void)
{
	void *leaked = malloc(111); /* @parent */
	void *freed = malloc(222);

	for (int i = 0; i < 3; i++) {
		if (fork() > 0) {
			wait(NULL);
			continue;
		}
		free(leaked);
		kept = realloc(freed, 333); /* @child */
		if (i == 2)
			execl("/bin/true", "true", NULL);
		_exit(0);
	}
	free(freed);
	kept = leaked;
}

/* The child works on its parent's heap, as the one that dash starts does. */
/* NOLINTBEGIN(clang-analyzer-*) */
static void share(void)
{
	void *before = malloc(55);

	if (vfork() == 0) {
		free(before);
		kept = malloc(44); /* @vforked */
		kept = malloc(520);
		execl("/bin/true", "true", NULL);
		_exit(1);
	}
	wait(NULL);
	if (!getenv("END_QUIETLY"))
		free(kept);
}
/* NOLINTEND(clang-analyzer-*) */

static void churn(long count)
{
	kept = malloc(1); /* @early */
	for (long i = 0; i < count; i++)
		free(malloc(16));
	kept = malloc(2); /* @late */
}

/* As a compiler would unroll a loop: three calls on one line. */
#define THRICE(statement) statement, statement, statement

static void unrolled(void)
{
	static void *volatile last;

	THRICE(last = malloc(100)); /* @unrolled */
	last = malloc(120); /* @single */
	(void)last;
}

int main(int argc, char **argv)
{
	if (argc > 2)
		churn(atol(argv[2]));
	else if (strcmp(argv[1], "leak") == 0)
		leak(); /* @main */
	else if (strcmp(argv[1], "peak") == 0)
		peak();
	else if (strcmp(argv[1], "threads") == 0)
		threads();
	else if (strcmp(argv[1], "unrolled") == 0)
		unrolled();
	else if (strcmp(argv[1], "share") == 0)
		share();
	else
		family();
	return 0;
}
