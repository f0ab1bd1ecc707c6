#include "tools/ctl/launch/launch.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/ctl/client/locate.h"
#include "tools/ctl/commands.h"

/* Descendants that end this soon after the program are not worth a message. */
#define QUIET_WAIT_MS 500

struct watch {
	const char *name;
	struct reaper reaper;
	struct connection *daemon;
	int signals;
	bool has_ended;
	struct outcome outcome;
};

/* Job control is left alone: it stops and continues the whole group, us included. */
static void fill_held_signals(sigset_t *held)
{
	sigfillset(held);
	sigdelset(held, SIGTSTP);
	sigdelset(held, SIGTTIN);
	sigdelset(held, SIGTTOU);
	sigdelset(held, SIGCONT);
}

void launch_hold_signals(struct inheritance *inheritance)
{
	struct sigaction usual = { .sa_handler = SIG_DFL };
	sigset_t held;

	fill_held_signals(&held);
	sigprocmask(SIG_BLOCK, &held, &inheritance->signal_mask);
	/* Were it ignored, the program's status would be thrown away. */
	sigaction(SIGCHLD, &usual, &inheritance->child_action);
}

static void take_news(struct watch *watch, const struct reaper_news *news)
{
	int status = news->value;

	if (watch->has_ended)
		return;
	watch->has_ended = true;
	if (news->kind == PROGRAM_NOT_STARTED) {
		watch->outcome.exit_status = locate_explain_failed_exec(watch->name, news->value);
		return;
	}
	watch->outcome.pid = news->pid;
	watch->outcome.signal_number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	watch->outcome.has_run = true;
	watch->outcome.exit_status =
		WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
	if (WIFSIGNALED(status) && !is_ordinary_end(WTERMSIG(status)))
		say("%s was ended by signal %d (%s)", watch->name, WTERMSIG(status),
		    strsignal(WTERMSIG(status)));
}

/* Returns false if the signal ends the wait. */
static bool take_signal(struct watch *watch)
{
	struct signalfd_siginfo info;
	int number;

	if (read(watch->signals, &info, sizeof(info)) != sizeof(info))
		return true;
	number = (int)info.ssi_signo;
	if (number == SIGCHLD || info.ssi_pid == (uint32_t)getpid())
		return true;
	if (!watch->has_ended) {
		reaper_pass_on(&watch->reaper, number);
		return true;
	}
	return number != SIGINT && number != SIGTERM && number != SIGHUP && number != SIGQUIT;
}

static void wait_for_descendants(struct watch *watch)
{
	struct pollfd sources[] = {
		{ .fd = watch->reaper.socket, .events = POLLIN },
		{ .fd = watch->signals, .events = POLLIN },
		{ .fd = watch->daemon->socket, .events = POLLIN },
	};
	struct reaper_news news;
	bool has_spoken = false;

	for (;;) {
		int ready = poll(sources, ARRAY_SIZE(sources),
				 watch->has_ended && !has_spoken ? QUIET_WAIT_MS : -1);

		if (ready == 0) {
			say("%s has ended; waiting for the processes that it started (Ctrl-C ends "
			    "the wait)",
			    watch->name);
			has_spoken = true;
		}
		if (ready <= 0)
			continue;
		if (sources[2].revents) {
			connection_revive(watch->daemon);
			sources[2].fd = watch->daemon->socket;
			continue;
		}
		/* Signals first: one that ended the program is not also meant to end the wait. */
		if (sources[1].revents) {
			if (take_signal(watch))
				continue;
			say("stopped waiting; the processes that are left run on, untraced");
			return;
		}
		if (!reaper_read(&watch->reaper, &news))
			return;
		take_news(watch, &news);
	}
}

struct outcome launch(const char *path, char **argv, const struct inheritance *inheritance,
		      struct connection *daemon)
{
	struct watch watch = { .name = argv[0],
			       .daemon = daemon,
			       .outcome.exit_status = EXIT_OWN_FAILURE };
	sigset_t held;

	fill_held_signals(&held);
	watch.signals = signalfd(-1, &held, SFD_CLOEXEC);
	if (watch.signals >= 0 && reaper_start(&watch.reaper, path, argv, inheritance)) {
		wait_for_descendants(&watch);
		reaper_stop(&watch.reaper);
		if (!watch.has_ended) {
			say("lost sight of %s, because its parent process was killed; the trace "
			    "ends here",
			    watch.name);
			watch.outcome.has_run = true;
		}
	} else {
		say("cannot start %s: %s; check ulimit -u and ulimit -n", watch.name,
		    strerror(errno));
	}
	if (watch.signals >= 0)
		close(watch.signals);
	return watch.outcome;
}
