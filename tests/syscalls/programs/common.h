/* A program of scenarios, of which its argument names one. Each passes untraced too. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition)                                                        \
	do {                                                                    \
		if (!(condition)) {                                             \
			fprintf(stderr, "line %d: %s\n", __LINE__, #condition); \
			_exit(1);                                               \
		}                                                               \
	} while (0)

#define SCENARIO(name)                               \
	if (argc > 1 && strcmp(argv[1], #name) == 0) \
	return name(), 0

/* A call that nothing else makes, and that shows its number in the trace. */
static inline void mark(int number)
{
	getsid(1000000000 + number);
}

static inline void wait_until_in_call(const volatile pid_t *tid, long number)
{
	for (long seen = -1; seen != number; usleep(200)) {
		char path[64];
		FILE *file;

		snprintf(path, sizeof(path), "/proc/self/task/%d/syscall", *tid);
		file = fopen(path, "r");
		if (!file || fscanf(file, "%ld", &seen) != 1)
			seen = -1;
		if (file)
			fclose(file);
	}
}

static inline void expect_child(pid_t child)
{
	int status;

	CHECK(child > 0 && waitpid(child, &status, __WALL) == child && status == 0);
}
