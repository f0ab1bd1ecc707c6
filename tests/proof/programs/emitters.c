/*
 * Usage: emitters EMIT-LOG SEED PROCESSES
 * Emits numbered events in bursts until the log is closed, from processes and threads that come and
 * go, and from a timer's handler. Some processes can have no buffer file, or only one ring.
 */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "emit-log.h"

#define THREADS 3
/* Fewer than a flight recorder keeps after their end. */
#define MOST_CHILDREN 48
#define TIMER_US 1500
#define LONGEST_LIFE_SECONDS 120

/* The header, three tables and the smallest ring. */
#define FILE_WITH_ONE_RING ((4 * 64 + 4) << 10)

static _Thread_local struct series *handler_series;

static unsigned int below(unsigned int *seed, unsigned int limit)
{
	return (unsigned int)rand_r(seed) % limit;
}

static void on_timer(int signal_number)
{
	(void)signal_number;
	emit_number(&handler_series);
}

/* No text is empty, since babeltrace2 2.0 then shows an earlier event's. */
static void emit_burst(struct series **series, unsigned int *seed)
{
	for (unsigned int left = below(seed, below(seed, 8) ? 20 : 300); left; left--) {
		if (below(seed, 8))
			emit_number(series);
		else
			emit_text(series, below(seed, 200) ? 1 + below(seed, 100) : LONGEST_TEXT);
	}
}

static void mask_timer(int how)
{
	sigset_t timer;

	sigemptyset(&timer);
	sigaddset(&timer, SIGALRM);
	pthread_sigmask(how, &timer, NULL);
}

static void *work(void *argument)
{
	unsigned int seed = (uintptr_t)argument;
	struct series *series = NULL;

	mask_timer(SIG_UNBLOCK);
	for (unsigned int left = 1 + below(&seed, 12); left && !emit_log->is_closing; left--) {
		emit_burst(&series, &seed);
		usleep(below(&seed, 12000));
	}
	mask_timer(SIG_BLOCK);
	return NULL;
}

static void limit(int resource, rlim_t value)
{
	if (setrlimit(resource, &(struct rlimit){ value, value }) < 0)
		err(EXIT_FAILURE, "setrlimit");
}

static _Noreturn void be_child(unsigned int seed)
{
	static const struct itimerval timer = { { 0, TIMER_US }, { 0, TIMER_US } };
	unsigned int lot = below(&seed, 6);
	pthread_t threads[THREADS];

	if (lot == 0) {
		emit_log_note_sharing_child();
		limit(RLIMIT_NOFILE, 0);
	} else if (lot == 1) {
		limit(RLIMIT_FSIZE, FILE_WITH_ONE_RING);
	}
	mask_timer(SIG_BLOCK);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_timer }, NULL);
	setitimer(ITIMER_REAL, &timer, NULL);
	for (unsigned int left = 1 + below(&seed, 4); left && !emit_log->is_closing; left--) {
		for (int i = 0; i < THREADS; i++) {
			errno = pthread_create(&threads[i], NULL, work,
					       (void *)(uintptr_t)rand_r(&seed));
			if (errno)
				err(EXIT_FAILURE, "pthread_create");
		}
		for (int i = 0; i < THREADS; i++)
			pthread_join(threads[i], NULL);
	}
	exit(EXIT_SUCCESS);
}

static bool reap_child(void)
{
	int status;

	if (wait(&status) < 0)
		return false;
	if (status != 0 && status != SIGKILL)
		errx(EXIT_FAILURE, "a child ended with status %#x", status);
	return true;
}

int main(int argc, char **argv)
{
	struct series *series = NULL;
	unsigned int seed;
	long processes;

	if (argc != 4)
		errx(EXIT_FAILURE, "usage: emitters EMIT-LOG SEED PROCESSES");
	emit_log_open(argv[1]);
	seed = strtoul(argv[2], NULL, 10);
	processes = strtol(argv[3], NULL, 10);
	alarm(LONGEST_LIFE_SECONDS);
	for (int born = 0; born < MOST_CHILDREN && !emit_log->is_closing; born++) {
		unsigned int child_seed = rand_r(&seed);
		pid_t child;

		if (born >= processes)
			reap_child();
		emit_number(&series);
		child = fork();
		if (child < 0)
			err(EXIT_FAILURE, "fork");
		if (child == 0)
			be_child(child_seed);
	}
	while (reap_child())
		emit_number(&series);
	return 0;
}
