/* Starts the program named by its last argument and waits for it, over and over. */
#include <err.h>
#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/programs/timing.h"

static char **child_argv;

static void spawn_and_wait(uint64_t first, uint64_t count)
{
	for (uint64_t turn = first; turn < first + count; turn++) {
		pid_t child;
		int status;

		errno = posix_spawn(&child, child_argv[0], NULL, NULL, child_argv, environ);
		if (errno || waitpid(child, &status, 0) < 0)
			err(1, "cannot run %s", child_argv[0]);
		if (status)
			errx(1, "%s failed", child_argv[0]);
	}
}

int main(int argc, char **argv)
{
	child_argv = &argv[argc - 1];
	return bench_main(argc - 1, argv, spawn_and_wait);
}
