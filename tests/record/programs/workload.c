/* A traced program that does as its arguments say, as in `workload emit=10 await=go emit=5`. */
#include "workload.h"

#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* So that a failed test leaves no process behind for long. */
#define LONGEST_WAIT_MS 120000

static char **steps_left;

static void step_sleep(long milliseconds)
{
	usleep(milliseconds * 1000);
}

static void step_raise(long signal_number)
{
	raise((int)signal_number);
}

static void step_malloc(long size)
{
	void *volatile block = malloc(size);

	free(block);
}

static void step_leak(long size)
{
	static void *volatile block;

	block = malloc(size);
	if (block)
		block = NULL;
}

/* The child emits a series of its own and ends; the parent waits for it and goes on. */
static void step_fork(long count)
{
	struct writer writer = new_writer();
	pid_t child = fork();
	int status;

	if (child == 0) {
		while (count--)
			emit_one(&writer);
		_exit(EXIT_SUCCESS);
	}
	if (waitpid(child, &status, 0) != child || status != 0)
		errx(EXIT_FAILURE, "the child failed");
}

/* The new image takes the remaining steps. */
static void step_exec(const char *path)
{
	steps_left[-1] = (char *)path;
	execv(path, steps_left - 1);
	err(EXIT_FAILURE, "%s", path);
}

static void step_writer(long id)
{
	main_writer = (struct writer){ .id = id };
}

static void step_name(const char *name)
{
	pthread_setname_np(pthread_self(), name);
}

static void step_mark(const char *path)
{
	FILE *file = fopen(path, "w");

	if (!file || fprintf(file, "%d\n", getpid()) < 0 || fclose(file) != 0)
		err(EXIT_FAILURE, "%s", path);
}

static void step_await(const char *path)
{
	for (int waited = 0; access(path, F_OK) != 0; waited += 10) {
		if (waited > LONGEST_WAIT_MS)
			errx(EXIT_FAILURE, "%s never came", path);
		step_sleep(10);
	}
}

static void step_answer(long unused)
{
	(void)unused;
	printf("%lu\n", (unsigned long)main_writer.serial);
	fflush(stdout);
}

static void step_exit(long status)
{
	exit((int)status);
}

static void take_step(char *step);

/* Takes a step from each line of input, and answers with the length of the main series. */
static void step_obey(long unused)
{
	static char *on_exec[] = { NULL, "answer", "obey", NULL };
	char line[4096];

	(void)unused;
	steps_left = on_exec + 1;
	while (fgets(line, sizeof(line), stdin)) {
		line[strcspn(line, "\n")] = '\0';
		take_step(line);
		step_answer(0);
	}
}

static const struct {
	const char *name;
	void (*with_number)(long number);
	void (*with_text)(const char *text);
} steps[] = {
	{ "answer", .with_number = step_answer },
	{ "await", .with_text = step_await },
	{ "calm", .with_number = step_calm },
	{ "clock", .with_number = step_clock },
	{ "cpus", .with_number = step_cpus },
	{ "crashing-child", .with_number = step_crashing_child },
	{ "each", .with_number = step_each },
	{ "emit", .with_number = step_emit },
	{ "exec", .with_text = step_exec },
	{ "exit", .with_number = step_exit },
	{ "flood", .with_number = step_flood },
	{ "fork", .with_number = step_fork },
	{ "in-turn", .with_number = step_in_turn },
	{ "interrupt", .with_number = step_interrupt },
	{ "jump", .with_number = step_jump },
	{ "kinds", .with_number = step_kinds },
	{ "leak", .with_number = step_leak },
	{ "levels", .with_number = step_levels },
	{ "lock-memory", .with_number = step_lock_memory },
	{ "malloc", .with_number = step_malloc },
	{ "mark", .with_text = step_mark },
	{ "mixed", .with_number = step_mixed },
	{ "name", .with_text = step_name },
	{ "obey", .with_number = step_obey },
	{ "old-kernel", .with_number = step_old_kernel },
	{ "raise", .with_number = step_raise },
	{ "scribble", .with_number = step_scribble },
	{ "sleep", .with_number = step_sleep },
	{ "slow", .with_number = step_slow },
	{ "snapshot", .with_number = step_snapshot },
	{ "span", .with_number = step_span },
	{ "text", .with_number = step_text },
	{ "together", .with_number = step_together },
	{ "truncate", .with_number = step_truncate },
	{ "use-descriptors-up", .with_number = step_use_descriptors_up },
	{ "user", .with_number = step_user },
	{ "wipe", .with_number = step_wipe },
	{ "writer", .with_number = step_writer },
};

static void take_step(char *step)
{
	char *value = strchrnul(step, '=');

	if (*value)
		*value++ = '\0';
	for (size_t i = 0; i < sizeof(steps) / sizeof(*steps); i++) {
		if (strcmp(step, steps[i].name) != 0)
			continue;
		if (steps[i].with_text)
			steps[i].with_text(value);
		else
			steps[i].with_number(strtol(value, NULL, 10));
		return;
	}
	errx(EXIT_FAILURE, "there is no step %s", step);
}

int main(int argc, char **argv)
{
	for (steps_left = argv + 1; steps_left < argv + argc;)
		take_step(*steps_left++);
	return 0;
}
