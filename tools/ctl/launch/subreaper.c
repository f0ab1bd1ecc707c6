#include "tools/ctl/launch/subreaper.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/common/io.h"

#include "tools/ctl/cli/status.h"
#include "tools/protocol/exit-notes.h"

static void send_message(int socket, struct subreaper_message message)
{
	send(socket, &message, sizeof(message), MSG_NOSIGNAL);
}

static _Noreturn void report_failed_start(int socket)
{
	send_message(socket, (struct subreaper_message){ PROGRAM_NOT_STARTED, errno, 0 });
	_exit(EXIT_CANNOT_RUN);
}

static _Noreturn void become_program(int socket, const char *path, char **argv,
				     const struct signal_state *program_signals)
{
	sigaction(SIGCHLD, &program_signals->child_action, NULL);
	sigprocmask(SIG_SETMASK, &program_signals->signal_mask, NULL);
	/* Not execv(), so that a script with no #! line runs as it does under env. */
	execvp(path, argv);
	report_failed_start(socket);
}

/* Returns false when no child is left. */
static bool reap_children(int socket, pid_t *program, const char *rundir)
{
	siginfo_t child;

	while (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0) {
		pid_t pid = child.si_pid;
		int status = child.si_code == CLD_EXITED ? W_EXITCODE(child.si_status, 0) :
							   W_EXITCODE(0, child.si_status);

		if (!pid)
			return true;
		/* A child that called PTRACE_TRACEME also reports that it has stopped. */
		if (child.si_code != CLD_TRAPPED)
			exit_notes_add(rundir, pid, status);
		if (waitpid(pid, &status, WNOHANG | __WALL) == pid && pid == *program) {
			send_message(socket,
				     (struct subreaper_message){ PROGRAM_ENDED, status, pid });
			*program = 0;
		}
	}
	return false;
}

/* The subreaper is in the command's process group, so it also gets what is sent to the group. */
static bool went_to_group(int signal_number)
{
	static const struct timespec no_wait;
	sigset_t wanted;

	sigemptyset(&wanted);
	sigaddset(&wanted, signal_number);
	return sigtimedwait(&wanted, NULL, &no_wait) == signal_number;
}

static bool forward_signal(int socket, pid_t program)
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
		close_fds(0, low - 1);
	close_fds(low + 1, high - 1);
	close_fds(high + 1, ~0U);
}

static _Noreturn void become_subreaper(int socket, const char *path, char **argv,
				       const struct signal_state *program_signals,
				       const char *rundir)
{
	struct pollfd sources[] = { { .fd = socket, .events = POLLIN }, { .events = POLLIN } };
	struct signalfd_siginfo child_info;
	sigset_t child_signals;
	pid_t observer;
	pid_t program;

	sigemptyset(&child_signals);
	sigaddset(&child_signals, SIGCHLD);
	sources[1].fd = signalfd(-1, &child_signals, SFD_CLOEXEC);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	prctl(PR_SET_NAME, "lttctf-reaper");
	/* Under Yama, this lets the command's probe take us by ptrace, and with us the program. */
	prctl(PR_SET_PTRACER, getppid());
	send_message(socket, (struct subreaper_message){ .kind = SUBREAPER_READY });
	if (recv(socket, &observer, sizeof(observer), 0) != sizeof(observer))
		_exit(EXIT_SUCCESS);
	program = sources[1].fd < 0 ? -1 : fork();
	if (program < 0)
		report_failed_start(socket);
	/* Yama would otherwise let only the program's ancestors see what it waits for. */
	if (program == 0 && observer)
		prctl(PR_SET_PTRACER, observer);
	if (program == 0)
		become_program(socket, path, argv, program_signals);
	close_all_but(socket, sources[1].fd);
	send_message(socket, (struct subreaper_message){ PROGRAM_FORKED, 0, program });

	while (reap_children(socket, &program, rundir) &&
	       TEMP_FAILURE_RETRY(poll(sources, 2, -1)) > 0) {
		if (sources[0].revents && !forward_signal(socket, program))
			break;
		if (sources[1].revents && read(sources[1].fd, &child_info, sizeof(child_info)) < 0)
			break;
	}
	_exit(EXIT_SUCCESS);
}

bool subreaper_start(struct subreaper *subreaper, const char *path, char **argv,
		     const struct signal_state *program_signals, const char *rundir)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return false;
	subreaper->socket = ends[0];
	subreaper->pid = fork();
	if (subreaper->pid == 0) {
		close(ends[0]);
		become_subreaper(ends[1], path, argv, program_signals, rundir);
	}
	close(ends[1]);
	if (subreaper->pid < 0)
		close(ends[0]);
	else
		subreaper_read(subreaper, &(struct subreaper_message){ 0 });
	return subreaper->pid > 0;
}

void subreaper_release(const struct subreaper *subreaper, pid_t observer)
{
	send(subreaper->socket, &observer, sizeof(observer), MSG_NOSIGNAL);
}

bool subreaper_read(const struct subreaper *subreaper, struct subreaper_message *message)
{
	long size;

	/* An unread request gives one ECONNRESET, before the subreaper's last message. */
	do {
		size = recv(subreaper->socket, message, sizeof(*message), 0);
	} while (size < 0 && (errno == EINTR || errno == ECONNRESET));
	return size == sizeof(*message);
}

void subreaper_forward_signal(const struct subreaper *subreaper, int signal_number)
{
	send(subreaper->socket, &signal_number, sizeof(signal_number), MSG_NOSIGNAL | MSG_DONTWAIT);
}

void subreaper_stop(struct subreaper *subreaper)
{
	close(subreaper->socket);
	TEMP_FAILURE_RETRY(waitpid(subreaper->pid, NULL, 0));
}
