#include "tools/probe/follow.h"

#include <errno.h>
#include <unistd.h>

#include "tools/probe/activity.h"
#include "tools/probe/clock.h"
#include "tools/probe/emit.h"
#include "tools/probe/lifecycle.h"
#include "tools/probe/perf.h"
#include "tools/probe/proc.h"
#include "tools/probe/process-info.h"
#include "tools/remote/space.h"

/* Polling takes at most this part of a processor. */
#define POLL_DIVISOR 50
#define SHORTEST_POLL_NS (5 * LTTCTF_NS_PER_MS)
/* What no session wants is only looked at to see whether it has ended. */
#define UNWANTED_POLL_NS (5 * LTTCTF_NS_PER_SECOND)

/* A command line can be read only while its process runs, and births come in bursts. */
#define SHORTEST_TICK_NS LTTCTF_NS_PER_MS
#define LONGEST_TICK_NS (100 * LTTCTF_NS_PER_MS)

/* Threads that are started faster than we can list them inherit their events sooner or later. */
#define MAX_ROUNDS 64

static char *refusal; /* why there are no perf events at all, or NULL */

void follow_init(int epoll)
{
	refusal = perf_rings_open(epoll);
	if (refusal)
		emit_message(xformat("programs %s", refusal));
	if (!proc_is_ours())
		emit_message(xstrdup("@cpu and @sched need /proc, as the daemon's pid namespace "
				     "sees it; mount it there"));
}

static bool is_own(int32_t pid, const char *name)
{
	return pid == getpid() || pid == getppid() || strcmp(name, "lttctf") == 0 ||
	       strcmp(name, "lttctf-sessiond") == 0 || strcmp(name, "lttctf-probe") == 0;
}

static void widen(struct process *process, struct reach more)
{
	struct reach *reach = &process->reach;
	bool is_wider = (more.sessions & ~reach->sessions) ||
			(more.with_children & ~reach->with_children) ||
			more.is_for_all > reach->is_for_all;

	reach->sessions |= more.sessions;
	reach->with_children |= more.with_children;
	reach->is_for_all |= more.is_for_all;
	for (int i = 0; i < LTTCTF_MAX_SESSIONS; i++) {
		is_wider |= more.ancestors[i] && !reach->ancestors[i];
		reach->ancestors[i] = reach->ancestors[i] ?: more.ancestors[i];
	}
	if (is_wider)
		lifecycle_apply_rules(process);
}

static struct process *add(int32_t pid, const char *program, struct reach reach,
			   const struct process *parent, bool is_launcher)
{
	struct process *process;
	struct task stat;

	perf_catch_up();
	process = process_find(pid);
	if (process) {
		widen(process, reach);
		return process;
	}
	/* The first thread may have exited and left others. */
	if (!proc_is_ours() || !proc_read_stat(pid, &stat) ||
	    (!is_launcher && is_own(pid, stat.name)) || (stat.is_exiting && stat.thread_count == 1))
		return NULL;
	process = lifecycle_add_running(pid, stat.parent, program ?: stat.name, reach);
	process->start_ticks = stat.start_ticks;
	process->image_mark = stat.image_mark;
	process->is_root = !parent || parent->is_hidden;
	if (parent && parent->is_hidden &&
	    (stat.is_in_exec || stat.image_mark == parent->image_mark)) {
		process->is_hidden = true;
		process->image_mark = parent->image_mark;
	}
	return process;
}

struct process *follow_process(int32_t pid, const char *program, struct reach reach)
{
	return add(pid, program, reach, NULL, false);
}

void follow_launcher(int32_t pid, struct reach reach)
{
	struct process *process = add(pid, NULL, reach, NULL, true);

	if (process)
		process->is_hidden = true;
}

static void tell_refusal(struct process *process, int error)
{
	char *text;

	if (process->is_refusal_told)
		return;
	process->is_refusal_told = true;
	if (error == EACCES || error == EPERM)
		text = xstrdup("cannot be sampled, because it is another user's, or has gained or "
			       "changed privileges; run lttctf as root");
	else if (error == EMFILE)
		text = xformat("cannot be sampled in all of its threads, because each needs %zu "
			       "descriptors of lttctf-probe; raise ulimit -Hn",
			       perf_rings.count);
	else
		text = xformat("cannot be sampled in all of its threads, because perf_event_open "
			       "failed: %s",
			       strerror(error));
	if (process->is_hidden)
		emit_message(xformat("the program %s", text));
	emit_notice(process, text);
	free(text);
}

static bool has_rings(struct process *process)
{
	if (!refusal)
		return true;
	if (process->is_root && !process->is_hidden && !process->is_refusal_told) {
		process->is_refusal_told = true;
		process_info_notice(process, refusal);
	}
	return false;
}

/* Returns whether it has opened any. */
static bool open_sets(struct process *process)
{
	struct perf_config config = lifecycle_wanted_config(process);
	bool has_opened = false;

	if (!has_rings(process))
		return false;
	FOR_EACH_THREAD(thread, process) {
		struct perf_set *set;

		if (thread->is_refused ||
		    (!thread->needs_own_set && perf_set_fits(thread->set, config)))
			continue;
		set = perf_set_open(thread->tid, config);
		thread->needs_own_set = false;
		thread->is_refused = !set;
		if (!set && errno != ESRCH)
			tell_refusal(process, errno);
		if (!set)
			continue;
		if (!config.has_switches)
			activity_lose_track(thread);
		thread->earlier_set = thread->set;
		thread->set = set;
		thread->set_since_ns = lttctf_monotonic_ns();
		thread->has_forked = false;
		has_opened = true;
	}
	if (has_opened)
		lifecycle_note_change();
	return has_opened;
}

static void add_new_threads(struct process *process)
{
	struct id_list tids = { 0 };
	struct task stat;

	task_list_threads(process->pid, &tids);
	perf_catch_up();
	for (size_t i = 0; i < tids.count && !process->has_ended; i++) {
		if (!thread_find(tids.items[i]) && proc_read_stat(tids.items[i], &stat) &&
		    !stat.is_exiting)
			lifecycle_add_thread(process, tids.items[i], stat.name);
	}
	free(tids.items);
}

/* A thread that has no events yet may start others, which inherit none. */
static void take_in_threads(struct process *process, bool may_lack_modules)
{
	for (int round = 0; round < MAX_ROUNDS; round++) {
		bool has_opened;

		add_new_threads(process);
		if (process->has_ended)
			return;
		has_opened = open_sets(process);
		if (may_lack_modules && process->space && (has_opened || process->may_have_gap))
			remote_space_read_maps(process->space);
		if (!has_opened)
			return;
	}
	process->needs_check = true;
}

static void check_thread(struct thread *thread)
{
	struct task stat;
	bool exists = proc_read_stat(thread->tid, &stat);

	perf_catch_up();
	if (thread->has_ended)
		return;
	if (!exists || stat.is_exiting)
		return lifecycle_end_thread(thread);
	if (stat.name[0] && (thread->run == RUN_UNKNOWN || thread->process->may_have_gap))
		lifecycle_rename_thread(thread, stat.name);
	if (thread->set && thread->set->config.has_switches)
		activity_assume(thread, stat.state == 'R' ? RUN_ON : RUN_BLOCKED);
}

static void add_children(const struct process *process)
{
	struct id_list pids = { 0 };

	FOR_EACH_THREAD(thread, process)
		task_list_children(thread->tid, &pids);
	for (size_t i = 0; i < pids.count; i++)
		add(pids.items[i], NULL, lifecycle_reach_of_children(process), process, false);
	free(pids.items);
}

static bool has_records(const struct process *process)
{
	FOR_EACH_THREAD(thread, process) {
		if (!thread->set)
			return false;
	}
	return process->live_threads && !process->may_have_gap;
}

/* Returns false if the image has ended. */
static bool check_image(struct process *process)
{
	struct task stat;
	bool exists = proc_read_stat(process->pid, &stat);

	perf_catch_up();
	if (process->has_ended)
		return false;
	process->start_ticks = process->start_ticks ?: stat.start_ticks;
	if (!exists || (stat.start_ticks && stat.start_ticks != process->start_ticks)) {
		lifecycle_end_process(process);
	} else if (has_records(process)) {
		return true;
	} else if ((stat.image_mark && process->image_mark &&
		    stat.image_mark != process->image_mark) ||
		   (process->is_detached && !stat.is_exiting)) {
		lifecycle_exec(process, stat.name, ORIGIN_UNSEEN)->image_mark = stat.image_mark;
	} else {
		process->image_mark = process->image_mark ?: stat.image_mark;
	}
	return !process->has_ended;
}

static void check(struct process *process)
{
	process->needs_check = false;
	process->checked_ns = probe_now();
	if (!check_image(process) || !process->sessions)
		return;
	take_in_threads(process, !has_records(process));
	FOR_EACH_THREAD(thread, process)
		check_thread(thread);
	process->may_have_gap = false;
	if (process->has_ended)
		return;
	if (!process->live_threads)
		lifecycle_end_process(process);
	else if (lifecycle_wanted_config(process).follows_children)
		add_children(process);
}

/* Returns whether some process that is wanted has to be polled. */
static bool mark_due_checks(bool is_poll)
{
	bool has_polled = false;

	FOR_EACH_PROCESS(process) {
		if (!process->sessions) {
			process->needs_check |=
				probe_now() - process->checked_ns > UNWANTED_POLL_NS;
		} else if (!has_records(process)) {
			process->needs_check |= is_poll;
			has_polled = true;
		}
	}
	return has_polled;
}

static void run_checks(void)
{
	bool has_checked = true;

	for (int round = 0; has_checked && round < MAX_ROUNDS; round++) {
		has_checked = false;
		FOR_EACH_PROCESS(process) {
			has_checked |= process->needs_check;
			if (process->needs_check)
				check(process);
		}
	}
}

static void check_for_new_cpus(bool is_flush)
{
	static uint64_t due_ns;

	if (!is_flush && probe_now() < due_ns)
		return;
	due_ns = probe_now() + LTTCTF_NS_PER_SECOND;
	if (!perf_rings_miss_a_cpu())
		return;
	FOR_EACH_PROCESS(process) {
		if (!process->is_root || !process->sessions || process->is_new_cpu_told)
			continue;
		process->is_new_cpu_told = true;
		emit_notice(process,
			    "cannot be sampled on the CPUs that were added after "
			    "lttctf-probe started; run `lttctf shutdown`, and start again");
	}
}

uint64_t follow_poll(bool is_flush)
{
	static uint64_t poll_due_ns;
	uint64_t began_ns = lttctf_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	bool is_poll = is_flush || probe_now() >= poll_due_ns;
	bool has_polled = mark_due_checks(is_poll);
	uint64_t pause_ns;

	run_checks();
	FOR_EACH_PROCESS(process)
		lifecycle_describe(process);
	check_for_new_cpus(is_flush);
	if (is_poll) {
		pause_ns = (lttctf_clock_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns) * POLL_DIVISOR;
		poll_due_ns =
			probe_now() + (pause_ns > SHORTEST_POLL_NS ? pause_ns : SHORTEST_POLL_NS);
	}
	pause_ns = SHORTEST_TICK_NS + (probe_now() - lifecycle_last_birth_ns) / 4;
	pause_ns = pause_ns < LONGEST_TICK_NS ? pause_ns : LONGEST_TICK_NS;
	if (has_polled && poll_due_ns < probe_now() + pause_ns)
		return poll_due_ns > probe_now() ? poll_due_ns - probe_now() : 0;
	return pause_ns;
}
