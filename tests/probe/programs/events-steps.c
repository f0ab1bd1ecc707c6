/* Takes the steps that its arguments name. Times are of the processor, so load does not change
 * them. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

static char **arguments;
static volatile unsigned long sink;

static long used_ns(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

/* It has two loops, since some processors give all the samples of a short loop one address. */
static NOINLINE void spin(long ms)
{
	for (long end = used_ns(CLOCK_THREAD_CPUTIME_ID) + ms * 1000000;
	     used_ns(CLOCK_THREAD_CPUTIME_ID) < end;) {
		for (int i = 0; i < 50000; i++)
			sink += i;
		for (int i = 0; i < 50000; i++)
			sink ^= i;
	}
}

static NOINLINE void spin_in_kernel(long ms)
{
	static char bytes[1 << 20];
	int fd = open("/dev/urandom", O_RDONLY);

	for (long end = used_ns(CLOCK_THREAD_CPUTIME_ID) + ms * 1000000;
	     used_ns(CLOCK_THREAD_CPUTIME_ID) < end;)
		sink += read(fd, bytes, sizeof(bytes));
	close(fd);
}

/* Each path has a stack of its own. */
static NOINLINE void descend(unsigned long path, int depth)
{
	if (!depth) {
		spin(1);
	} else if (path & 1) {
		descend(path >> 1, depth - 1);
		sink++;
	} else {
		descend(path >> 1, depth - 1);
		sink ^= path;
	}
}

static void await_file(const char *name)
{
	while (access(name, F_OK) < 0)
		usleep(2000);
}

static void *brief_thread(void *ms)
{
	spin((long)ms);
	return NULL;
}

static void *waiting_thread(void *unused)
{
	await_file("go");
	spin(20);
	return unused;
}

static void *idle_thread(void *unused)
{
	pause();
	return unused;
}

static void *churning_thread(void *unused)
{
	pthread_t thread;

	while (access("go", F_OK) < 0) {
		pthread_create(&thread, NULL, brief_thread, NULL);
		pthread_join(thread, NULL);
	}
	return unused;
}

static void *executing_thread(void *unused)
{
	execvp(arguments[1], arguments + 1);
	return unused;
}

static void write_file(const char *name, long number)
{
	FILE *file = fopen(name, "w");

	fprintf(file, "%ld\n", number);
	fclose(file);
}

static void take_step(const char *name, const char *text)
{
	static pthread_t started[64];
	static int started_count;
	long number = atol(text);
	pthread_t thread;

	if (!strcmp(name, "spin"))
		spin(number);
	else if (!strcmp(name, "kernel"))
		spin_in_kernel(number);
	else if (!strcmp(name, "sleep"))
		usleep(number * 1000);
	else if (!strcmp(name, "name"))
		prctl(PR_SET_NAME, text);
	else if (!strcmp(name, "mark"))
		write_file(text, getpid());
	else if (!strcmp(name, "used"))
		write_file(text, used_ns(CLOCK_PROCESS_CPUTIME_ID));
	else if (!strcmp(name, "await"))
		await_file(text);
	else if (!strcmp(name, "stop"))
		raise(SIGSTOP);
	else if (!strcmp(name, "exit"))
		exit(number);
	else if (!strcmp(name, "exec-in-thread") &&
		 !pthread_create(&thread, NULL, executing_thread, NULL))
		pause();
	else if (!strcmp(name, "child") && !fork())
		_exit((spin(number), 0));
	else if (!strcmp(name, "join"))
		while (started_count)
			pthread_join(started[--started_count], NULL);
	for (long i = 0; i < number; i++) {
		if (!strcmp(name, "naps"))
			usleep(1000);
		else if (!strcmp(name, "paths"))
			descend(i, 60);
		else if (!strcmp(name, "threads") &&
			 !pthread_create(&thread, NULL, brief_thread, (void *)2))
			pthread_join(thread, NULL);
		else if (!strcmp(name, "idlers"))
			pthread_create(&thread, NULL, idle_thread, NULL);
		else if (!strcmp(name, "waiters"))
			pthread_create(&started[started_count++], NULL, waiting_thread, NULL);
		else if (!strcmp(name, "churners"))
			pthread_create(&started[started_count++], NULL, churning_thread, NULL);
	}
	while (wait(NULL) > 0)
		;
}

int main(int argc, char **argv)
{
	for (arguments = argv + 1; arguments < argv + argc; arguments++) {
		char *text = strdupa(*arguments);
		const char *name = strsep(&text, "=");

		take_step(name, text ?: "");
	}
	return 0;
}
