/*
 * Starts processes and threads as its arguments say, as in `churn processes=100 rest threads=50`.
 * Each emits test:turn with a number of its own, counting from 0. Prints how many numbers it gave.
 */
#include <err.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <lttctf/tracepoint.h>

#define ROUNDS_A_SECOND 10
#define OWN_TURNS_A_ROUND 20
#define SMALL_STACK (256 << 10)
/* So that a failed test leaves no process behind for long. */
#define LONGEST_REST_MS 300000

static char *program;
static long next_number;
static pthread_barrier_t all_have_started;

static void take_turn(long number)
{
	TRACEPOINT(test, turn, number);
}

static pid_t by_fork(char **command)
{
	pid_t child = fork();

	if (child == 0) {
		take_turn(strtol(strchr(command[1], '=') + 1, NULL, 10));
		_exit(EXIT_SUCCESS);
	}
	return child;
}

static pid_t by_vfork(char **command)
{
	pid_t child = vfork(); /* NOLINT(*.vfork): it is what is tested */

	if (child == 0) {
		execv(command[0], command);
		_exit(EXIT_FAILURE);
	}
	return child;
}

static pid_t by_spawn(char **command)
{
	pid_t child;

	return posix_spawn(&child, command[0], NULL, NULL, command, environ) == 0 ? child : -1;
}

static void step_processes(long count)
{
	static pid_t (*const ways[])(char **command) = { by_fork, by_vfork, by_spawn };
	static size_t started;

	while (count--) {
		char step[32];
		pid_t child;
		int status;

		snprintf(step, sizeof(step), "turn=%ld", next_number++);
		child = ways[started++ % 3]((char *[]){ program, step, NULL });
		if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
			errx(EXIT_FAILURE, "the child for %s failed", step);
	}
}

static void *live(void *first)
{
	take_turn((long)first);
	pthread_barrier_wait(&all_have_started);
	take_turn((long)first + 1);
	return NULL;
}

/* All are alive at once, and each takes two turns. */
static void step_threads(long count)
{
	pthread_t *threads = calloc(count, sizeof(*threads));
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, SMALL_STACK);
	pthread_barrier_init(&all_have_started, NULL, count);
	for (long i = 0; i < count; i++, next_number += 2) {
		if (pthread_create(&threads[i], &attributes, live, (void *)next_number) != 0)
			errx(EXIT_FAILURE, "cannot start thread %ld", i);
	}
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	pthread_barrier_destroy(&all_have_started);
	pthread_attr_destroy(&attributes);
	free(threads);
}

static void step_steady(long seconds)
{
	for (time_t end = time(NULL) + seconds; time(NULL) < end;) {
		for (int i = 0; i < OWN_TURNS_A_ROUND; i++)
			take_turn(next_number++);
		step_threads(2);
		step_processes(1);
		usleep(1000000 / ROUNDS_A_SECOND);
	}
}

/* Writes its pid to ./ready, and waits for ./go, which it removes. */
static void step_rest(long unused)
{
	FILE *ready = fopen("ready", "w");

	(void)unused;
	if (!ready || fprintf(ready, "%d\n", getpid()) < 0 || fclose(ready) != 0)
		err(EXIT_FAILURE, "ready");
	for (int waited = 0; unlink("go") != 0; waited += 50) {
		if (waited > LONGEST_REST_MS)
			errx(EXIT_FAILURE, "go never came");
		usleep(50000);
	}
}

static const struct {
	const char *name;
	void (*take)(long number);
} steps[] = {
	{ "processes", step_processes }, { "rest", step_rest }, { "steady", step_steady },
	{ "threads", step_threads },	 { "turn", take_turn },
};

static void take_step(char *step)
{
	const char *name = strsep(&step, "=");

	for (size_t i = 0; i < sizeof(steps) / sizeof(*steps); i++) {
		if (strcmp(name, steps[i].name) == 0) {
			steps[i].take(step ? strtol(step, NULL, 10) : 0);
			return;
		}
	}
	errx(EXIT_FAILURE, "there is no step %s", name);
}

int main(int argc, char **argv)
{
	program = argv[0];
	for (int i = 1; i < argc; i++)
		take_step(argv[i]);
	if (next_number)
		printf("%ld\n", next_number);
	return 0;
}
