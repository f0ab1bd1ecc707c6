/* Chooses the way for each process, and keeps eBPF attached only while one needs it. */
#include "tools/probe/syscalls.h"

#include <errno.h>
#include <unistd.h>

#include "liblttctf/shared/syscalls/way.h"
#include "tools/common/preload-check.h"
#include "tools/common/procfs.h"
#include "tools/common/task.h"
#include "tools/probe/clock.h"
#include "tools/probe/emit.h"
#include "tools/probe/follow.h"
#include "tools/probe/lifecycle.h"
#include "tools/probe/output.h"
#include "tools/probe/perf.h"
#include "tools/probe/process-info.h"
#include "tools/probe/syscalls/calls.h"
#include "tools/probe/syscalls/ebpf-records.h"
#include "tools/probe/syscalls/ebpf-witness.h"
#include "tools/probe/syscalls/ebpf.h"
#include "tools/probe/syscalls/exec-gate.h"
#include "tools/probe/syscalls/ptrace.h"

#define POLL_NS (10 * LTTCTF_NS_PER_MS)
/* Attaching takes milliseconds, and static programs tend to come in a row. */
#define LINGER_NS (200 * LTTCTF_NS_PER_MS)
/* A program that starts under a session has been rewritten by this age, if it will be. */
#define REWRITING_NS LTTCTF_NS_PER_SECOND

static const struct {
	const char *name;
	const char *cost;
} mechanisms[] = {
	[BY_EBPF] = { "eBPF", "adds about 0.5 us to each, and meanwhile 0.2 us to those of every "
			      "other process" },
	[BY_PTRACE] = { "ptrace", "adds tens of microseconds to each" },
};

static struct event_type way_type = { "lttctf:syscalls_by", LTTCTF_GROUP_JOURNAL,
				      .fields = FIELDS({ "way", .type = LTTCTF_TYPE_STRING },
						       { "cost", .type = LTTCTF_TYPE_STRING }) };

static int epoll;
static uint32_t sessions_by[LTTCTF_SYSCALLS_BY_COUNT]; /* of those that want some call */
static uint32_t all_sessions;
static uint32_t told_sessions[BY_PTRACE + 1];
static bool has_new_rules;
static uint64_t ebpf_needed_ns;
static uint32_t asking_sessions; /* a command of theirs fails if a process is refused */
static char *refusal;

static void start(int epoll_fd)
{
	epoll = epoll_fd;
}

static uint32_t sessions_unless_rewritten(void)
{
	return all_sessions & ~sessions_by[LTTCTF_SYSCALLS_BY_REWRITE];
}

static uint32_t sessions_always_outside(void)
{
	return sessions_unless_rewritten() & ~sessions_by[LTTCTF_SYSCALLS_BY_AUTO];
}

uint32_t syscalls_sessions_for(const struct process *process)
{
	return process->syscalls->place == PLACE_OUTSIDE ? sessions_unless_rewritten() :
							   sessions_always_outside();
}

bool syscalls_has_ebpf_attached(void)
{
	return ebpf_is_attached();
}

void syscalls_begin_request(uint32_t sessions, bool is_for_running)
{
	asking_sessions = sessions;
	/* Loading takes 50 ms, in which a process that we followed would seem to make no call. */
	if (is_for_running &&
	    (sessions & sessions_unless_rewritten() & ~sessions_by[LTTCTF_SYSCALLS_BY_PTRACE])) {
		ebpf_attach(epoll, sessions_unless_rewritten());
		perf_catch_up();
		ebpf_needed_ns = probe_now();
	}
}

void syscalls_end_request(void)
{
	if (refusal)
		emit_refusal(refusal);
	refusal = NULL;
	asking_sessions = 0;
}

static void renew(uint32_t replaced)
{
	all_sessions = calls_renew();
	memset(sessions_by, 0, sizeof(sessions_by));
	FOR_EACH_BIT(session, all_sessions)
		sessions_by[rules_session(session)->syscalls_by % LTTCTF_SYSCALLS_BY_COUNT] |=
			1U << session;
	for (size_t i = 0; i < ARRAY_SIZE(told_sessions); i++)
		told_sessions[i] &= ~replaced;
	FOR_EACH_PROCESS(process) {
		FOR_EACH_THREAD(thread, process) {
			if (thread->syscalls)
				thread->syscalls->span.recorded &= ~replaced;
		}
	}
	ebpf_renew(sessions_unless_rewritten());
	exec_gate_set_open(epoll, all_sessions != 0);
	has_new_rules = true;
}

static void begin(struct process *process, const struct process *from)
{
	struct traced_process *traced = xcalloc(1, sizeof(*traced));
	const struct traced_process *old = from ? from->syscalls : NULL;

	process->syscalls = traced;
	if (!old)
		return;
	traced->is_new_image = from->pid == process->pid;
	traced->place = traced->is_new_image && old->is_about_to_exec ? PLACE_OUTSIDE : old->place;
	traced->follows_children = old->follows_children;
	if (traced->is_new_image || old->follows_children || old->mechanism == BY_PTRACE)
		traced->mechanism = old->mechanism;
	traced->has_stale_maps = true;
	traced->is_refused = old->is_refused;
	traced->is_way_told =
		old->is_way_told || (old->mechanism && from->syscall_sessions && !from->is_hidden);
}

static bool is_rewriting_mark(const char *path, void *context)
{
	(void)context;
	return strstr(path, LTTCTF_SYSCALLS_MAPPING);
}

static bool is_rewritten(const struct process *process)
{
	return procfs_find_mapping(process->pid, is_rewriting_mark, NULL);
}

/* Guessing "outside" too early would record nothing twice, but would attach eBPF for nothing. */
static void find_place(struct process *process)
{
	struct traced_process *traced = process->syscalls;

	if (process->is_hidden || is_rewritten(process))
		traced->place = PLACE_INSIDE;
	else if (has_new_rules || probe_now() > process->start_ns + REWRITING_NS ||
		 !procfs_maps_file(process->pid, "liblttctf-preload.so"))
		traced->place = PLACE_OUTSIDE;
	if (traced->place == PLACE_OUTSIDE)
		lifecycle_apply_rules(process);
}

static void tell_way(struct process *process)
{
	struct traced_process *traced = process->syscalls;
	const char *name = mechanisms[traced->mechanism].name;
	const char *cost = mechanisms[traced->mechanism].cost;

	if (process->syscall_sessions & ~told_sessions[traced->mechanism]) {
		emit_message(xformat("system calls are recorded by %s, which %s", name, cost));
		if (traced->mechanism == BY_EBPF &&
		    calls_data_limit(process->syscall_sessions) > WIRE_MAX_DATA)
			emit_message(
				xformat("eBPF keeps at most %d bytes for --data", WIRE_MAX_DATA));
	}
	told_sessions[traced->mechanism] |= process->syscall_sessions;
}

/* It is written last, as even a brief process comes here. */
static void record_way(struct process *process)
{
	struct traced_process *traced = process->syscalls;

	if (!traced->mechanism || !process->syscall_sessions)
		return;
	tell_way(process);
	if (traced->is_way_told || process->is_hidden)
		return;
	traced->is_way_told = true;
	process_info_open(process);
	output_to_journal(process, &way_type,
			  (uint64_t[]){ STRING_SLOTS(mechanisms[traced->mechanism].name),
					STRING_SLOTS(mechanisms[traced->mechanism].cost) });
}

static char *take_by_ebpf(struct process *process)
{
	const char *error = ebpf_attach(epoll, sessions_unless_rewritten());
	struct traced_process *traced = process->syscalls;

	if (error)
		return xformat("eBPF %s", error);
	traced->follows_children = lifecycle_wanted_config(process).follows_children;
	if (!ebpf_mark(process->pid, traced->follows_children, true) && errno != ESRCH &&
	    errno != ENOENT)
		return xformat("eBPF could not mark it: %s", strerror(errno));
	traced->mechanism = BY_EBPF;
	traced->has_stale_maps = true;
	if (traced->place == PLACE_OUTSIDE && is_rewritten(process))
		traced_rewritten(process);
	if (process->syscall_sessions && !process->is_hidden)
		calls_begin_blocked(process);
	/* It may have had a child since we last looked. */
	process->needs_check = true;
	return NULL;
}

/* Returns NULL, or why not. ptrace is only for what one of our own processes is about to start. */
static char *take(struct process *process, uint32_t sessions)
{
	uint32_t by_ptrace = sessions & sessions_by[LTTCTF_SYSCALLS_BY_PTRACE];
	char *error = NULL;
	struct task task;

	if (task_read_status(process->pid, &task) && task.tracer == getpid()) {
		process->syscalls->mechanism = BY_PTRACE;
		return NULL;
	}
	if (!by_ptrace || (!process->is_hidden && sessions != by_ptrace)) {
		error = take_by_ebpf(process);
		if (!error || !process->is_hidden ||
		    !(sessions & ~sessions_by[LTTCTF_SYSCALLS_BY_EBPF]))
			return error;
		free(error);
	}
	if (!process->is_hidden)
		return xstrdup("ptrace is only for a program that lttctf starts");
	if (!ptrace_seize(epoll, process))
		return xformat(
			"ptrace failed (%s), as it does under a debugger or where the system "
			"forbids it",
			strerror(errno));
	process->syscalls->mechanism = BY_PTRACE;
	return NULL;
}

static void refuse(struct process *process, char *reason)
{
	char *text = xformat("has system calls that are not recorded, because %s", reason);

	process->syscalls->is_refused = true;
	if (process->syscall_sessions & ~asking_sessions)
		emit_notice(process, text);
	if ((process->syscall_sessions & asking_sessions) && !refusal)
		refusal = xformat("system calls cannot be recorded, because %s", reason);
	free(text);
	free(reason);
}

static void update(struct process *process)
{
	struct traced_process *traced = process->syscalls;
	bool follows_children;
	char *error;

	if (traced->place == PLACE_UNKNOWN && sessions_by[LTTCTF_SYSCALLS_BY_AUTO])
		find_place(process);
	traced->is_refused &= !has_new_rules || process->syscall_sessions;
	if (!process->syscall_sessions && !(traced->is_about_to_exec && all_sessions)) {
		if (traced->mechanism == BY_EBPF) {
			ebpf_unmark(process->pid);
			traced->mechanism = BY_NOTHING;
		}
		return;
	}
	if (!traced->mechanism && !traced->is_refused &&
	    (error = take(process, process->syscall_sessions)))
		refuse(process, error);
	if (process->has_ended)
		return;
	record_way(process);
	FOR_EACH_THREAD(thread, process)
		calls_fire_overdue(thread);
	if (traced->mechanism != BY_EBPF)
		return;
	ebpf_needed_ns = probe_now();
	follows_children = lifecycle_wanted_config(process).follows_children;
	if (follows_children != traced->follows_children)
		ebpf_mark(process->pid, traced->follows_children = follows_children, false);
}

static char *describe_unseen(const char *path, enum program_kind kind, const char *reason)
{
	return xformat(
		"runs %.200s, whose system calls are not recorded, because it %s, and %s; %s",
		basename(path), program_kind_words(kind), reason,
		kind == PROGRAM_PRIVILEGED ? "record as root" :
					     "--syscalls-by outside records them");
}

/* The process waits for us, just before its exec. */
static char *before_exec(int32_t pid, const char *path, bool is_launcher)
{
	enum program_kind kind = program_kind_of(path);
	uint32_t sessions =
		kind == PROGRAM_DYNAMIC ? sessions_always_outside() : sessions_unless_rewritten();
	const struct reach reach = { .is_for_all = true };
	struct process *process;
	char *notice;
	char *error;

	if (kind == PROGRAM_ABSENT || (kind == PROGRAM_DYNAMIC && !(is_launcher && sessions)))
		return NULL;
	if (is_launcher)
		follow_launcher(pid, reach);
	process = is_launcher ? process_find(pid) : follow_process(pid, NULL, reach);
	if (!process)
		return NULL;
	if (process->syscalls->place == PLACE_UNKNOWN)
		process->syscalls->place = PLACE_INSIDE;
	process->syscalls->is_about_to_exec = sessions;
	if (!sessions)
		error = xstrdup("--syscalls-by is rewrite");
	else if (process->syscalls->mechanism)
		return NULL;
	else if (ptrace_would_weaken(path))
		error = take_by_ebpf(process);
	else
		error = take(process, sessions);
	if (!error)
		return NULL;
	process->syscalls->is_about_to_exec = false;
	process->syscalls->is_refused = true;
	notice = describe_unseen(path, kind, error);
	free(error);
	return notice;
}

static uint64_t poll_calls(bool is_flush)
{
	bool is_idle = ptrace_serve();

	exec_gate_serve(before_exec);
	FOR_EACH_PROCESS(process) {
		update(process);
		if (is_flush && process->threads)
			ebpf_records_settle_losses(process->threads);
	}
	has_new_rules = false;
	if (!all_sessions || probe_now() > ebpf_needed_ns + LINGER_NS)
		ebpf_detach();
	if (!is_idle)
		return 0;
	return ebpf_is_attached() || sessions_by[LTTCTF_SYSCALLS_BY_AUTO] ? POLL_NS : UINT64_MAX;
}

static void end_thread(struct thread *thread)
{
	if (thread->syscalls)
		record_way(thread->process);
	ebpf_records_settle_losses(thread);
}

static void forget_thread(struct thread *thread)
{
	if (thread->syscalls)
		ebpf_witness_forget(thread->syscalls);
	free(thread->syscalls);
}

static void forget_process(struct process *process)
{
	map_free(&process->syscalls->descriptors);
	free(process->syscalls);
}

const struct source syscalls_source = {
	.events = (struct event_type *const[]){ &way_type, NULL },
	.start = start,
	.renew = renew,
	.begin = begin,
	.catch_up = ebpf_records_take_until,
	.poll = poll_calls,
	.end = end_thread,
	.forget = forget_thread,
	.forget_process = forget_process,
};
