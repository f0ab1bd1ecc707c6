#include "tools/ctl/launch/subreaper.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/ctl/commands.h"

static void tell(int socket, struct reaper_news news)
{
	send(socket, &news, sizeof(news), MSG_NOSIGNAL);
}

static _Noreturn void give_up(int socket)
{
	tell(socket, (struct reaper_news){ PROGRAM_NOT_STARTED, errno, 0 });
	_exit(EXIT_CANNOT_RUN);
}

static _Noreturn void become_program(int socket, const char *path, char **argv,
				     const struct inheritance *inheritance)
{
	sigaction(SIGCHLD, &inheritance->child_action, NULL);
	sigprocmask(SIG_SETMASK, &inheritance->signal_mask, NULL);
	/* Not execv(), so that a script with no #! line runs as it does under env. */
	execvp(path, argv);
	give_up(socket);
}

/* Returns false when no child is left. */
static bool reap(int socket, pid_t *program)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
		if (pid == *program) {
			tell(socket, (struct reaper_news){ PROGRAM_ENDED, status, pid });
			*program = 0;
		}
	}
	return pid == 0;
}

/* We are in the same process group, so we have got a signal too if it went to the whole group. */
static bool went_to_group(int signal_number)
{
	static const struct timespec no_wait;
	sigset_t wanted;

	sigemptyset(&wanted);
	sigaddset(&wanted, signal_number);
	return sigtimedwait(&wanted, NULL, &no_wait) == signal_number;
}

static bool pass_on(int socket, pid_t program)
{
	int signal_number;

	if (recv(socket, &signal_number, sizeof(signal_number), 0) != sizeof(signal_number))
		return false;
	if (program && !(went_to_group(signal_number) && getpgid(program) == getpgrp()))
		kill(program, signal_number);
	return true;
}

/* Holding the user's pipes would keep their readers from seeing the end. */
static void close_all_but(int first, int second)
{
	unsigned int low = first < second ? first : second;
	unsigned int high = first < second ? second : first;

	if (low > 0)
		close_range(0, low - 1, 0);
	close_range(low + 1, high - 1, 0);
	close_range(high + 1, ~0U, 0);
}

static _Noreturn void become_reaper(int socket, const char *path, char **argv,
				    const struct inheritance *inheritance)
{
	struct pollfd sources[] = { { .fd = socket, .events = POLLIN }, { .events = POLLIN } };
	struct signalfd_siginfo death;
	sigset_t deaths;
	pid_t program;

	sigemptyset(&deaths);
	sigaddset(&deaths, SIGCHLD);
	sources[1].fd = signalfd(-1, &deaths, SFD_CLOEXEC);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	prctl(PR_SET_NAME, "lttctf-reaper");
	program = sources[1].fd < 0 ? -1 : fork();
	if (program < 0)
		give_up(socket);
	if (program == 0)
		become_program(socket, path, argv, inheritance);
	close_all_but(socket, sources[1].fd);

	while (reap(socket, &program) && TEMP_FAILURE_RETRY(poll(sources, 2, -1)) > 0) {
		if (sources[0].revents && !pass_on(socket, program))
			break;
		if (sources[1].revents && read(sources[1].fd, &death, sizeof(death)) < 0)
			break;
	}
	_exit(EXIT_SUCCESS);
}

bool reaper_start(struct reaper *reaper, const char *path, char **argv,
		  const struct inheritance *inheritance)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return false;
	reaper->socket = ends[0];
	reaper->pid = fork();
	if (reaper->pid == 0) {
		close(ends[0]);
		become_reaper(ends[1], path, argv, inheritance);
	}
	close(ends[1]);
	if (reaper->pid < 0)
		close(ends[0]);
	return reaper->pid > 0;
}

bool reaper_read(const struct reaper *reaper, struct reaper_news *news)
{
	long size;

	/* A request that the reaper never read gives one ECONNRESET, ahead of its last news. */
	do {
		size = recv(reaper->socket, news, sizeof(*news), 0);
	} while (size < 0 && (errno == EINTR || errno == ECONNRESET));
	return size == sizeof(*news);
}

void reaper_pass_on(const struct reaper *reaper, int signal_number)
{
	send(reaper->socket, &signal_number, sizeof(signal_number), MSG_NOSIGNAL | MSG_DONTWAIT);
}

void reaper_stop(struct reaper *reaper)
{
	close(reaper->socket);
	TEMP_FAILURE_RETRY(waitpid(reaper->pid, NULL, 0));
}
