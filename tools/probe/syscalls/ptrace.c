#include "tools/probe/syscalls/ptrace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "liblttctf/shared/syscalls/way.h"
#include "tools/common/preload-check.h"
#include "tools/common/task.h"
#include "tools/probe/clock.h"
#include "tools/probe/emit.h"
#include "tools/probe/follow.h"
#include "tools/probe/lifecycle.h"
#include "tools/probe/perf.h"
#include "tools/probe/syscalls/calls.h"
#include "tools/probe/syscalls/wire.h"
#include "tools/remote/memory.h"

#define OPTIONS                                                                                   \
	(PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | \
	 PTRACE_O_TRACEEXEC)
#define SYSCALL_STOP (SIGTRAP | 0x80)
#define CODE_SEGMENT_32 0x23

#define LONGEST_TURN_NS (2 * LTTCTF_NS_PER_MS)
#define LONGEST_RELEASE_NS (2 * LTTCTF_NS_PER_SECOND)

static int child_signals = -1;
static struct reach last_reach;

/* Threads to let go at their next stop, and the threads that are held until then. */
static struct map leaving;
static struct map held;
static uint64_t held_until_ns;

static long ask(enum __ptrace_request request, int32_t tid, uintptr_t address, uintptr_t data)
{
	return ptrace(request, tid, address, data);
}

bool ptrace_seize(int epoll, struct process *launcher)
{
	sigset_t signals;

	if (child_signals < 0) {
		sigemptyset(&signals);
		sigaddset(&signals, SIGCHLD);
		signal(SIGCHLD, SIG_DFL);
		sigprocmask(SIG_BLOCK, &signals, NULL);
		child_signals = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
		epoll_ctl(epoll, EPOLL_CTL_ADD, child_signals,
			  &(struct epoll_event){ .events = EPOLLIN });
	}
	last_reach = launcher->reach;
	return child_signals >= 0 && ask(PTRACE_SEIZE, launcher->pid, 0, OPTIONS) == 0;
}

bool ptrace_would_weaken(const char *path)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct ours[2] = { 0 };

	syscall(SYS_capget, &header, ours);
	return !(ours[0].effective & CAP_TO_MASK(CAP_SYS_PTRACE)) &&
	       program_kind_of(path) == PROGRAM_PRIVILEGED;
}

/* A new thread's first stop may come before its parent's, so `parent` may be NULL. */
static struct thread *adopt(int32_t tid, struct process *parent)
{
	struct task task;

	if (!task_read(tid, &task))
		return NULL;
	parent = parent ?: process_find(task.pid) ?: process_find(task.parent);
	if (!parent)
		parent = follow_process(task.pid, NULL, last_reach);
	if (!parent)
		return NULL;
	return traced_fork(parent, task.name, task.pid, tid);
}

/* Each of its threads is let go at its next stop. */
static void leave_alone(struct process *process)
{
	process->syscalls->mechanism = BY_NOTHING;
	process->syscalls->is_refused = true;
}

static void give_up(struct process *process, char *reason)
{
	char *text = xformat(
		"%s, so its later system calls are not recorded; eBPF, which root can use, sees them",
		reason);

	if (process->is_hidden)
		emit_message(xformat("the program %s", text));
	else
		emit_notice(process, text);
	leave_alone(process);
	free(text);
	free(reason);
}

/* Only a stopped thread can be let go, so `waiter` is held until all have been. */
static void release(struct process *process, int32_t waiter)
{
	struct id_list tids = { 0 };

	task_list_threads(process->pid, &tids);
	for (size_t i = 0; i < tids.count; i++) {
		if (tids.items[i] != waiter && ask(PTRACE_INTERRUPT, tids.items[i], 0, 0) == 0)
			map_get(&leaving, tids.items[i]);
	}
	if (leaving.count) {
		map_get(&held, waiter);
		held_until_ns = lttctf_monotonic_ns() + LONGEST_RELEASE_NS;
	}
	free(tids.items);
}

static void check_exec(struct thread *thread, int dirfd, uint64_t address)
{
	char path[PATH_MAX] = "";
	/* A process that has turned off core dumps has closed its memory to us too. */
	bool is_closed =
		!remote_read(thread->tid, address, path, sizeof(path) - 1) && errno != EFAULT;
	char *reachable = witness_path_of(thread->tid, dirfd, path);

	if (is_closed)
		give_up(thread->process,
			xstrdup("hides which program it runs, and that might lose its privileges under ptrace"));
	else if (ptrace_would_weaken(reachable))
		give_up(thread->process,
			xformat("runs %.200s, which would lose its privileges under ptrace", path));
	free(reachable);
}

/* A thread can have only one tracer. LeakSanitizer starts its own where we cannot follow. */
static struct process *wanted_by_debugger(struct thread *thread, uint64_t number,
					  const uint64_t *arguments)
{
	struct thread *other;

	if ((number == SYS_ptrace && arguments[0] == PTRACE_TRACEME) ||
	    (number == SYS_clone && (arguments[0] & CLONE_UNTRACED)))
		return thread->process;
	if (number != SYS_ptrace || (arguments[0] != PTRACE_ATTACH && arguments[0] != PTRACE_SEIZE))
		return NULL;
	other = thread_find((int32_t)arguments[1]);
	return other && other->process->syscalls->mechanism == BY_PTRACE ? other->process : NULL;
}

static void keep_out_of_the_way(struct thread *thread, uint64_t number, const uint64_t *arguments)
{
	struct process *debugged = wanted_by_debugger(thread, number, arguments);

	if (number == SYS_execve)
		check_exec(thread, AT_FDCWD, arguments[0]);
	else if (number == SYS_execveat)
		check_exec(thread, (int)arguments[0], arguments[1]);
	if (!debugged)
		return;
	give_up(debugged, xstrdup("is taken over by a debugger"));
	release(debugged, thread->tid);
}

static void on_entry(struct thread *thread, const struct __ptrace_syscall_info *info)
{
	const uint64_t *arguments = (const uint64_t *)info->entry.args;
	bool is_32_bit = !(info->arch & __AUDIT_ARCH_64BIT);

	if (!wire_is_own_call(ask(PTRACE_PEEKTEXT, thread->tid, info->instruction_pointer, 0)))
		calls_begin(witness_of_thread(thread, NULL), info->entry.nr, arguments, is_32_bit);
	else if (arguments[5] == LTTCTF_SYSCALLS_REWRITTEN)
		traced_rewritten(thread->process);
	if (!is_32_bit)
		keep_out_of_the_way(thread, info->entry.nr, arguments);
}

/* Linux before 5.3 gives only the registers. It sets the result to ENOSYS before each call. */
static bool read_call_from_registers(int32_t tid, struct __ptrace_syscall_info *info)
{
#ifdef __x86_64__
	static struct map inside_call;
	struct user_regs_struct r;
	bool is_entry;
	void *inside;

	if (ask(PTRACE_GETREGS, tid, 0, (uintptr_t)&r) < 0)
		return false;
	inside = map_find(&inside_call, tid);
	is_entry = (long)r.rax == -ENOSYS && !inside;
	if (inside)
		map_remove(&inside_call, inside);
	if (is_entry && r.orig_rax != SYS_exit && r.orig_rax != SYS_exit_group)
		map_get(&inside_call, tid);
	*info = (struct __ptrace_syscall_info){
		.op = is_entry ? PTRACE_SYSCALL_INFO_ENTRY : PTRACE_SYSCALL_INFO_EXIT,
		.arch = r.cs == CODE_SEGMENT_32 ? AUDIT_ARCH_I386 : AUDIT_ARCH_X86_64,
		.instruction_pointer = r.rip,
		.entry = { is_entry ? r.orig_rax : r.rax,
			   { r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9 } },
	};
	return true;
#else
	(void)tid;
	(void)info;
	return false;
#endif
}

static void on_call(struct thread *thread)
{
	struct __ptrace_syscall_info info;

	if (ask(PTRACE_GET_SYSCALL_INFO, thread->tid, sizeof(info), (uintptr_t)&info) <= 0 &&
	    (errno != EIO || !read_call_from_registers(thread->tid, &info)))
		return;
	if (info.op == PTRACE_SYSCALL_INFO_ENTRY)
		on_entry(thread, &info);
	else if (info.op == PTRACE_SYSCALL_INFO_EXIT)
		calls_end(witness_of_thread(thread, NULL), info.exit.rval);
}

static void on_fork(struct thread *thread)
{
	struct process *process = thread->process;
	unsigned long tid;

	if (ask(PTRACE_GETEVENTMSG, thread->tid, 0, (uintptr_t)&tid) == 0 &&
	    !thread_find((int32_t)tid))
		adopt((int32_t)tid, process);
	/* The launcher has started the program, and will start no other. */
	if (process->is_hidden)
		leave_alone(process);
}

static bool stays(int32_t tid)
{
	const struct thread *thread = thread_find(tid);
	struct process *process = thread ? thread->process : NULL;

	if (!process || process->syscalls->mechanism != BY_PTRACE)
		return false;
	if (process->syscall_sessions || process->is_hidden)
		return true;
	process->syscalls->mechanism = BY_NOTHING;
	return false;
}

static void resume(int32_t tid, int signal_number, bool is_group_stop)
{
	if (!stays(tid))
		ask(PTRACE_DETACH, tid, 0, signal_number);
	else
		ask(is_group_stop ? PTRACE_LISTEN : PTRACE_SYSCALL, tid, 0, signal_number);
}

static struct thread *thread_at(int32_t tid, int event)
{
	struct task task;

	if (event == PTRACE_EVENT_EXEC)
		return traced_exec(tid, task_read_stat(tid, &task) ? task.name : "unknown");
	return thread_find(tid) ?: adopt(tid, NULL);
}

static void on_stop(int32_t tid, int status)
{
	int event = status >> 16;
	int number = WSTOPSIG(status);
	struct thread *thread = thread_at(tid, event);

	/* Perf events or /proc may have shown it first. */
	if (thread && thread->process->syscalls->place == PLACE_UNKNOWN)
		traced_take(thread->process, BY_PTRACE);
	if (thread && event == PTRACE_EVENT_EXEC)
		lifecycle_describe(thread->process);
	else if (thread && number == SYSCALL_STOP)
		on_call(thread);
	else if (thread && event && event != PTRACE_EVENT_STOP)
		on_fork(thread);
	if (!map_find(&held, tid))
		resume(tid, event || number == SYSCALL_STOP ? 0 : number,
		       event == PTRACE_EVENT_STOP && number != SIGTRAP);
}

static void resume_held(void)
{
	void *tid;

	if (!held.count || (leaving.count && lttctf_monotonic_ns() < held_until_ns))
		return;
	MAP_FOR_EACH(tid, &held)
		resume((int32_t)map_key(tid), 0, false);
	map_free(&held);
	map_free(&leaving);
}

bool ptrace_serve(void)
{
	uint64_t limit_ns = probe_now() + LONGEST_TURN_NS;
	struct signalfd_siginfo info;
	int32_t tid;
	int status;

	if (child_signals < 0)
		return true;
	resume_held();
	while (probe_now() < limit_ns) {
		tid = waitpid(-1, &status, __WALL | WNOHANG);
		/* A stop after this read leaves the signal pending, for the main loop. */
		if (tid <= 0 && read(child_signals, &info, sizeof(info)) > 0)
			continue;
		if (tid <= 0)
			return true;
		perf_catch_up();
		if (WIFSTOPPED(status))
			on_stop(tid, status);
		else
			traced_end(tid);
		if (leaving.count && map_find(&leaving, tid))
			map_remove(&leaving, map_find(&leaving, tid));
		resume_held();
	}
	return false;
}
