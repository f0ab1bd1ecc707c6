#include "tools/ctl/launch/launch.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/ctl/cli/status.h"
#include "tools/ctl/client/locate.h"

/* Descendants that end this soon after the program are not worth a message. */
#define NOTICE_DELAY_MS 500

struct running_program {
	const char *name;
	struct subreaper subreaper;
	struct connection *daemon;
	int signals;
	bool has_ended;
	struct outcome outcome;
};

/* Job control is left alone: it stops and continues the whole group, us included. */
static void fill_blocked_signals(sigset_t *blocked)
{
	sigfillset(blocked);
	sigdelset(blocked, SIGTSTP);
	sigdelset(blocked, SIGTTIN);
	sigdelset(blocked, SIGTTOU);
	sigdelset(blocked, SIGCONT);
}

void launch_block_signals(struct signal_state *program_signals)
{
	struct sigaction default_action = { .sa_handler = SIG_DFL };
	sigset_t blocked;

	fill_blocked_signals(&blocked);
	sigprocmask(SIG_BLOCK, &blocked, &program_signals->signal_mask);
	/* If SIGCHLD were ignored, the kernel would discard the program's status. */
	sigaction(SIGCHLD, &default_action, &program_signals->child_action);
}

static void handle_message(struct running_program *program, const struct subreaper_message *message)
{
	int status = message->value;

	if (program->has_ended)
		return;
	program->has_ended = true;
	if (message->kind == PROGRAM_NOT_STARTED) {
		program->outcome.exit_status =
			locate_explain_failed_exec(program->name, message->value);
		return;
	}
	program->outcome.pid = message->pid;
	program->outcome.signal_number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	program->outcome.has_run = true;
	program->outcome.exit_status =
		WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
	if (WIFSIGNALED(status) && !is_ordinary_end(WTERMSIG(status)))
		say("%s was ended by signal %d (%s)", program->name, WTERMSIG(status),
		    strsignal(WTERMSIG(status)));
}

/* Returns false if the signal ends the wait. */
static bool handle_signal(struct running_program *program)
{
	struct signalfd_siginfo info;
	int number;

	if (read(program->signals, &info, sizeof(info)) != sizeof(info))
		return true;
	number = (int)info.ssi_signo;
	if (number == SIGCHLD || info.ssi_pid == (uint32_t)getpid())
		return true;
	if (!program->has_ended) {
		subreaper_forward_signal(&program->subreaper, number);
		return true;
	}
	return number != SIGINT && number != SIGTERM && number != SIGHUP && number != SIGQUIT;
}

static void wait_for_descendants(struct running_program *program)
{
	struct pollfd sources[] = {
		{ .fd = program->subreaper.socket, .events = POLLIN },
		{ .fd = program->signals, .events = POLLIN },
		{ .fd = program->daemon->socket, .events = POLLIN },
	};
	struct subreaper_message message;
	bool has_said_waiting = false;

	for (;;) {
		int ready = poll(sources, ARRAY_SIZE(sources),
				 program->has_ended && !has_said_waiting ? NOTICE_DELAY_MS : -1);

		if (ready == 0) {
			say("%s has ended; waiting for the processes that it started (Ctrl-C ends "
			    "the wait)",
			    program->name);
			has_said_waiting = true;
		}
		if (ready <= 0)
			continue;
		if (sources[2].revents) {
			connection_restart_daemon(program->daemon);
			sources[2].fd = program->daemon->socket;
			continue;
		}
		/* Signals first: one that ended the program is not also meant to end the wait. */
		if (sources[1].revents) {
			if (handle_signal(program))
				continue;
			say("stopped waiting; the processes that are left run on, untraced");
			return;
		}
		if (!subreaper_read(&program->subreaper, &message))
			return;
		handle_message(program, &message);
	}
}

/* The probe's events are opened on the subreaper, so that the program has them from its start. */
static bool observe(const struct running_program *program)
{
	struct pairs request = request_for("observe", NULL);
	struct pairs reply = { 0 };
	bool is_observed;

	pairs_add_number(&request, "pid", program->subreaper.pid);
	pairs_add(&request, "launcher", "yes");
	is_observed = connection_ask(program->daemon, request, &reply);
	pairs_free(&reply);
	return is_observed;
}

static void run(struct running_program *program)
{
	subreaper_release(&program->subreaper);
	wait_for_descendants(program);
	if (program->has_ended)
		return;
	say("lost sight of %s, because its parent process was killed; the trace ends here",
	    program->name);
	program->outcome.has_run = true;
}

struct outcome launch(const char *path, char **argv, const struct signal_state *program_signals,
		      struct connection *daemon)
{
	struct running_program program = { .name = argv[0],
					   .daemon = daemon,
					   .outcome.exit_status = EXIT_OWN_FAILURE };
	sigset_t blocked;

	fill_blocked_signals(&blocked);
	program.signals = signalfd(-1, &blocked, SFD_CLOEXEC);
	if (program.signals >= 0 &&
	    subreaper_start(&program.subreaper, path, argv, program_signals, daemon->rundir)) {
		if (observe(&program))
			run(&program);
		subreaper_stop(&program.subreaper);
	} else {
		say("cannot start %s: %s; check ulimit -u and ulimit -n", program.name,
		    strerror(errno));
	}
	if (program.signals >= 0)
		close(program.signals);
	return program.outcome;
}
