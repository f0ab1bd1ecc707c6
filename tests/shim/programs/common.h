#ifndef LTTCTF_TESTS_SHIM_COMMON_H
#define LTTCTF_TESTS_SHIM_COMMON_H

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The nearest that an older glibc has. */
#if !__GLIBC_PREREQ(2, 30)
#define gettid() ((pid_t)syscall(SYS_gettid))
#define sem_clockwait(sem, clock, time) sem_timedwait(sem, time)
#endif
#if !__GLIBC_PREREQ(2, 34)
#define _Fork fork
#define closefrom(first) syscall(SYS_close_range, first, ~0U, 0)
#endif

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define BAD ((void *)8)

static inline void check_at(bool holds, const char *text, int line)
{
	if (holds)
		return;
	fprintf(stderr, "line %d: %s is false (errno %d)\n", line, text, errno);
	_exit(1);
}

#define CHECK(condition) check_at(condition, #condition, __LINE__)

/* An event that the tests count. */
static inline void mark(void)
{
	void *volatile block = malloc(4242);

	free(block);
}

static inline void *mark_in_thread(void *unused)
{
	mark();
	return unused;
}

static inline pthread_t start_thread(void *(*routine)(void *), void *argument)
{
	pthread_t thread;

	CHECK(pthread_create(&thread, NULL, routine, argument) == 0);
	return thread;
}

static inline void reap(pid_t child)
{
	int status;

	CHECK(waitpid(child, &status, 0) == child);
	CHECK(status == 0);
}

struct scenario {
	const char *name;
	void (*run)(void);
};

/* A main() that runs the scenario which its argument names. */
#define SCENARIOS(...)                                                \
	int main(int argc, char **argv)                               \
	{                                                             \
		static const struct scenario all[] = { __VA_ARGS__ }; \
                                                                      \
		for (size_t i = 0; argc > 1 && i < COUNT(all); i++) { \
			if (strcmp(argv[1], all[i].name) == 0) {      \
				all[i].run();                         \
				return 0;                             \
			}                                             \
		}                                                     \
		return 2;                                             \
	}
#define SCENARIO(name)      \
	{                   \
#name, name \
	}

#endif
