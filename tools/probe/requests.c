#include "tools/probe/requests.h"

#include "liblttctf/shared/rules.h"
#include "tools/common/procfs.h"
#include "tools/probe/emit.h"
#include "tools/probe/follow.h"
#include "tools/probe/lifecycle.h"
#include "tools/probe/perf.h"
#include "tools/probe/poll.h"
#include "tools/probe/proc.h"
#include "tools/probe/process-info.h"
#include "tools/probe/rules.h"
#include "tools/probe/source.h"
#include "tools/probe/syscalls.h"
#include "tools/protocol/pairs-file.h"
#include "tools/protocol/probe.h"

#define GAP_NOTICE "was not sampled for a while, because lttctf-probe or its daemon was killed"

static int rundir;
static const struct lttctf_control *control;

/*
 * What a probe that takes over needs: `running` for each session's id, and then a section for each
 * process that was asked for, with its `pid`, `start`, `session` and `how`.
 */
static struct pairs targets;

enum how { ALONE, WITH_CHILDREN, AS_LAUNCHER };

void requests_init(int rundir_fd, const struct lttctf_control *live_control)
{
	rundir = rundir_fd;
	control = live_control;
}

static uint32_t bit_of(uint64_t session_id)
{
	for (unsigned int i = 0; session_id && i < LTTCTF_MAX_SESSIONS; i++) {
		if (rules_session(i)->id == session_id)
			return 1U << i;
	}
	return 0;
}

static uint64_t start_of(int32_t pid)
{
	struct task stat;

	return proc_read_stat(pid, &stat) ? stat.start_ticks : 0;
}

static void observe_one(int32_t pid, uint64_t session_id, enum how how)
{
	const struct reach reach = { bit_of(session_id),
				     .with_children = how == ALONE ? 0 : bit_of(session_id) };

	if (how == AS_LAUNCHER)
		follow_launcher(pid, reach);
	else
		follow_process(pid, NULL, reach);
	pairs_add_number(&targets, "pid", pid);
	pairs_add_number(&targets, "start", start_of(pid));
	pairs_add_number(&targets, "session", session_id);
	pairs_add_number(&targets, "how", how);
}

static bool is_current(const struct pairs *target)
{
	return bit_of(pairs_number(target, "session")) &&
	       start_of((int32_t)pairs_number(target, "pid")) == pairs_number(target, "start");
}

static void save_targets(void)
{
	struct pairs saved = { 0 };
	struct pairs kept = { 0 };

	for (unsigned int i = 0; i < LTTCTF_MAX_SESSIONS; i++)
		pairs_add_number(&saved, "running", rules_session(i)->id);
	FOR_EACH_PAIR(pair, &targets) {
		struct pairs target = pairs_section(&targets, pair);

		if (pair_is(pair, "pid") && bit_of(pairs_number(&target, "session")))
			pairs_add_all(&kept, &target);
	}
	pairs_free(&targets);
	targets = kept;
	pairs_add_all(&saved, &targets);
	pairs_file_store(rundir, PROBE_TARGETS_NAME, &saved);
	pairs_free(&saved);
}

/* The daemon removes the file when it ends the probe, so one that is there tells of a kill. */
static void take_over(void)
{
	struct pairs saved = pairs_file_load(rundir, PROBE_TARGETS_NAME);
	uint32_t interrupted = 0;

	FOR_EACH_PAIR(pair, &saved) {
		struct pairs target = pairs_section(&saved, pair);

		if (pair_is(pair, "running"))
			interrupted |= bit_of(strtoull(pair->value, NULL, 10));
		else if (pair_is(pair, "pid") && is_current(&target))
			observe_one((int32_t)pairs_number(&target, "pid"),
				    pairs_number(&target, "session"), pairs_number(&target, "how"));
	}
	pairs_free(&saved);
	if (!interrupted)
		return;
	follow_poll(true);
	FOR_EACH_PROCESS(process) {
		if (process->is_root && !process->is_hidden && (process->sessions & interrupted))
			process_info_notice(process, GAP_NOTICE);
		FOR_EACH_BIT(session, process->is_root ? process->sessions & interrupted : 0) {
			if (rules_session(session)->uses_uprobes)
				emit_notice(process,
					    "has had no uprobes since lttctf-probe was killed");
		}
	}
}

static void forget_sessions(struct process *process, uint32_t sessions)
{
	process->reach.sessions &= ~sessions;
	process->reach.with_children &= ~sessions;
	FOR_EACH_BIT(session, sessions)
		process->reach.ancestors[session] = 0;
	FOR_EACH_THREAD(thread, process) {
		thread->off.considered &= ~sessions;
		thread->off.recorded &= ~sessions;
	}
}

static void follow_tracked_pids(void)
{
	struct lttctf_rule_cursor cursor = lttctf_rules_begin(rules_control());

	while (lttctf_rules_next(&cursor)) {
		const struct lttctf_rule *rule = &cursor.rule;
		struct reach reach = { .sessions = 1U << rule->session };

		if (rule->action == LTTCTF_RULE_TRACK_DESCENDANTS) {
			reach.with_children = reach.sessions;
			reach.ancestors[rule->session] = rule->pid;
		}
		if (rule->pid && (rule->action == LTTCTF_RULE_TRACK || reach.with_children))
			follow_process(rule->pid, NULL, reach);
	}
}

static void renew_rules(void)
{
	static bool has_rules;
	uint32_t replaced;

	probe_poll(true);
	replaced = rules_renew(control);
	TELL_SOURCES(renew, replaced);
	FOR_EACH_PROCESS(process) {
		forget_sessions(process, replaced);
		lifecycle_apply_rules(process);
	}
	follow_tracked_pids();
	if (!has_rules)
		take_over();
	has_rules = true;
	save_targets();
	probe_poll(false);
}

static void observe(const struct pairs *request)
{
	enum how how = pairs_find(request, "launcher")	? AS_LAUNCHER :
		       pairs_find(request, "no-follow") ? ALONE :
							  WITH_CHILDREN;
	uint32_t sessions = bit_of(pairs_number(request, "session-id"));

	syscalls_begin_request(sessions, how != AS_LAUNCHER);
	FOR_EACH_PAIR(pair, request) {
		if (pair_is(pair, "pid"))
			observe_one((int32_t)strtol(pair->value, NULL, 10),
				    pairs_number(request, "session-id"), how);
	}
	save_targets();
	probe_poll(false);
	FOR_EACH_BIT(session, sessions)
		TELL_SOURCES(observe, session, request);
	syscalls_end_request();
}

/* The pid in a buffer file may be of another namespace, or of a process that has ended. */
static void add_runtime(const struct pairs *request)
{
	int32_t pid = (int32_t)pairs_number(request, "pid");
	struct process *process;

	perf_catch_up();
	process = process_find(pid);
	if (process && process->reach.is_for_all) {
		/* A process that no session wanted may have become another program unseen. */
		process->needs_check |= !process->sessions;
	} else if (procfs_maps_file(pid, pairs_find(request, "file") ?: "")) {
		follow_process(pid, pairs_find(request, "program"),
			       (struct reach){ .is_for_all = true });
	}
}

bool request_answer(const struct pairs *request)
{
	const char *verb = pairs_find(request, "do") ?: "";

	if (strcmp(verb, "add-runtime") == 0) {
		add_runtime(request);
		return false;
	}
	if (strcmp(verb, "renew-rules") == 0)
		renew_rules();
	else if (strcmp(verb, "observe") == 0)
		observe(request);
	else
		probe_poll(true);
	return true;
}
