#include "tools/ctl/client/wait.h"

#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "tools/common/alloc.h"
#include "tools/common/message.h"
#include "tools/common/task.h"
#include "tools/common/units.h"
#include "tools/ctl/cli/interrupt.h"

#define LIMIT_VARIABLE "LTTCTF_WAIT_LIMIT"
#define DEFAULT_LIMIT "30s"

/* A shorter wait gets no message, and outlasts a signal, so that the usual command ends whole. */
#define SHORT_WAIT_NS (2 * LTTCTF_NS_PER_SECOND)
/* After a longer gap we were stopped ourselves, and perhaps the daemon with us. */
#define LONGEST_GAP_NS LTTCTF_NS_PER_SECOND

#define SHORTEST_PAUSE_US 200
#define LONGEST_PAUSE_US 20000

enum step { KEEP_WAITING, ANNOUNCE, INTERRUPTED, TIMED_OUT };

static const char *limit_text(void)
{
	const char *chosen = getenv(LIMIT_VARIABLE);

	return chosen && *chosen ? chosen : DEFAULT_LIMIT;
}

static uint64_t limit_ns(void)
{
	uint64_t ns;

	return parse_duration(limit_text(), &ns) ? ns : 0;
}

bool wait_limit_is_valid(void)
{
	if (!limit_ns())
		say(LIMIT_VARIABLE " cannot be \"%s\"; give a time such as 30s or 10min",
		    limit_text());
	return limit_ns();
}

static enum step next_step(struct wait *wait, uint64_t progress)
{
	uint64_t now = lttctf_monotonic_ns();
	uint64_t gap_ns = wait->asked_ns ? now - wait->asked_ns : 0;

	gap_ns = gap_ns < LONGEST_GAP_NS ? gap_ns : LONGEST_GAP_NS;
	wait->total_ns += gap_ns;
	wait->stalled_ns = progress == wait->progress ? wait->stalled_ns + gap_ns : 0;
	wait->progress = progress;
	wait->asked_ns = now;
	if (wait->total_ns < SHORT_WAIT_NS)
		return KEEP_WAITING;
	if (interrupt_is_pending())
		return INTERRUPTED;
	if (wait->stalled_ns >= limit_ns())
		return TIMED_OUT;
	if (wait->is_announced)
		return KEEP_WAITING;
	wait->is_announced = true;
	return ANNOUNCE;
}

static bool say_step(enum step step, const char *subject, const char *advice)
{
	if (step == ANNOUNCE)
		say("waiting for %s (Ctrl-C ends the wait)", subject);
	else if (step == INTERRUPTED)
		say("stopped waiting for %s; %s", subject, advice);
	else if (step == TIMED_OUT)
		say("gave up after %s (" LIMIT_VARIABLE ") of waiting for %s; %s", limit_text(),
		    subject, advice);
	return step < INTERRUPTED;
}

/* Whole seconds, since a daemon that is stuck in one thread still wakes up in the other. */
static uint64_t cpu_seconds_of(pid_t pid)
{
	struct timespec used;
	clockid_t clock;

	if (!pid || clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &used) < 0)
		return 0;
	return used.tv_sec;
}

static bool is_stopped(pid_t pid)
{
	struct task task;

	return task_read_stat(pid, &task) && (task.state == 'T' || task.state == 't');
}

bool wait_for_daemon(struct wait *wait, pid_t daemon)
{
	enum step step = next_step(wait, cpu_seconds_of(daemon));
	char *subject;
	char *advice;
	bool goes_on;

	if (step == KEEP_WAITING)
		return true;
	if (is_stopped(daemon)) {
		subject = xformat("the daemon (pid %d), which is stopped", daemon);
		advice = xformat("`kill -CONT %d` lets it finish what it has begun", daemon);
	} else {
		subject = daemon ? xformat("the daemon (pid %d)", daemon) : xstrdup("the daemon");
		advice = xstrdup("it will finish what it has begun, unless it is frozen or its "
				 "disk hangs; killing it loses no event");
	}
	goes_on = say_step(step, subject, advice);
	free(subject);
	free(advice);
	return goes_on;
}

bool wait_for_command(struct wait *wait, const char *command, uint64_t progress)
{
	return say_step(next_step(wait, progress), command,
			"it goes on in the background, so end it if it hangs");
}

void wait_pause(const struct wait *wait)
{
	uint64_t us = SHORTEST_PAUSE_US + wait->total_ns / 1000 / 8;

	usleep(us < LONGEST_PAUSE_US ? us : LONGEST_PAUSE_US);
}
