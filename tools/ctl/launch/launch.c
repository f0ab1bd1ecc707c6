#include "tools/ctl/launch/launch.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "tools/common/message.h"
#include "tools/ctl/cli/status.h"
#include "tools/ctl/client/locate.h"

/* Descendants that end this soon after the program are not worth a message. */
#define NOTICE_DELAY_MS 500

struct running_program {
	const char *name;
	struct subreaper subreaper;
	struct connection *daemon;
	struct scanner *scanner;
	int signals;
	uint64_t duration_ns;
	uint64_t start_ns; /* or 0, until its pid is known */
	bool is_observed; /* by the probe */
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
	if (message->kind == PROGRAM_FORKED) {
		program->outcome.pid = message->pid;
		program->start_ns = lttctf_monotonic_ns();
		return;
	}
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

/* Returns -1 if there is no limit. */
static int ms_left(const struct running_program *program)
{
	uint64_t spent_ns = lttctf_monotonic_ns() - program->start_ns;

	if (!program->duration_ns || !program->start_ns)
		return -1;
	if (spent_ns >= program->duration_ns)
		return 0;
	return (int)MIN((program->duration_ns - spent_ns) / LTTCTF_NS_PER_MS + 1, INT_MAX);
}

static void leave_running(struct running_program *program)
{
	if (program->has_ended) {
		say("the time is up; the processes that are left run on, untraced");
		return;
	}
	say("the time is up; %s (pid %d) runs on, untraced", program->name, program->outcome.pid);
	program->has_ended = program->outcome.has_run = true;
	program->outcome.exit_status = EXIT_SUCCESS;
}

static void wait_for_descendants(struct running_program *program)
{
	struct subreaper_message message;
	bool has_said_waiting = false;

	for (;;) {
		struct pollfd sources[] = {
			{ .fd = program->subreaper.socket, .events = POLLIN },
			{ .fd = program->signals, .events = POLLIN },
			{ .fd = program->daemon->socket, .events = POLLIN },
			{ .fd = program->scanner->listener, .events = POLLIN },
		};
		int left_ms = ms_left(program);
		bool awaits_notice = program->has_ended && !has_said_waiting &&
				     (left_ms < 0 || left_ms > NOTICE_DELAY_MS);
		int ready = poll(sources, ARRAY_SIZE(sources),
				 awaits_notice ? NOTICE_DELAY_MS : left_ms);

		if (!left_ms && !sources[0].revents)
			return leave_running(program);
		if (ready == 0 && awaits_notice) {
			say("%s has ended; waiting for the processes that it started (Ctrl-C ends "
			    "the wait)",
			    program->name);
			has_said_waiting = true;
		}
		if (ready <= 0)
			continue;
		if (sources[2].revents) {
			connection_restart_daemon(program->daemon);
			continue;
		}
		/* Signals first: one that ended the program is not also meant to end the wait. */
		if (sources[1].revents) {
			if (handle_signal(program))
				continue;
			say("stopped waiting; the processes that are left run on, untraced");
			return;
		}
		if (sources[3].revents) {
			scanner_serve(program->scanner, program->daemon);
			continue;
		}
		if (!subreaper_read(&program->subreaper, &message))
			return;
		handle_message(program, &message);
	}
}

/* The probe's events are opened on the subreaper, so that the program has them from its start. */
static bool observe(struct running_program *program)
{
	struct pairs request = request_for("observe", NULL);
	struct pairs reply = { 0 };
	bool is_answered;

	pairs_add_number(&request, "pid", program->subreaper.pid);
	pairs_add(&request, "launcher", "yes");
	is_answered = connection_ask(program->daemon, request, &reply);
	program->is_observed = pairs_find(&reply, "is-observed");
	pairs_free(&reply);
	return is_answered;
}

static void run(struct running_program *program)
{
	subreaper_release(&program->subreaper, program->is_observed ? program->daemon->pid : 0);
	wait_for_descendants(program);
	if (program->has_ended)
		return;
	say("lost sight of %s, because its parent process was killed; the trace ends here",
	    program->name);
	program->outcome.has_run = true;
}

struct outcome launch(const char *path, char **argv, const struct signal_state *program_signals,
		      struct connection *daemon, struct scanner *scanner, uint64_t duration_ns)
{
	struct running_program program = { .name = argv[0],
					   .daemon = daemon,
					   .scanner = scanner,
					   .duration_ns = duration_ns,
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
