#include "tools/attach/pause.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "liblttctf/shared/clock.h"
#include "tools/attach/place.h"
#include "tools/attach/transfer.h"
#include "tools/attach/waits.h"

#define NS_PER_MS 1000000
#define NS_PER_S 1000000000
#define INTERRUPT_STOP (PTRACE_EVENT_STOP << 8 | SIGTRAP)
#define SYSCALL_STOP (0x80 | SIGTRAP)
/* A stop that is reported this much later than the timeout shows that the estimate is wrong. */
#define MAX_OVERDUE_NS (100 * (uint64_t)NS_PER_MS)

unsigned int restart_code(const struct user_regs_struct *registers)
{
	uint64_t code = -registers->rax;

	if ((int64_t)registers->orig_rax < 0)
		return 0;
	return code == ERESTARTSYS || code == ERESTARTNOINTR || code == ERESTARTNOHAND ||
			       code == ERESTART_RESTARTBLOCK ?
		       (unsigned int)code :
		       0;
}

/*
 * Returns the kind of stop, or 0 if the thread has ended. The stop is only looked at: the kernel
 * would forget the signal of one that had been collected, if we were killed.
 */
static int await_stop(struct pause *pause)
{
	idtype_t which = pause->is_one_of_many ? P_PID : P_ALL;
	siginfo_t stop = { 0 };

	while (waitid(which, pause->tid, &stop, WEXITED | WSTOPPED | WNOWAIT | __WALL) < 0 &&
	       errno == EINTR)
		;
	if (stop.si_code != CLD_TRAPPED) {
		waitid(which, pause->tid, &stop, WEXITED | WNOHANG | __WALL);
		pause->tid = 0;
		return 0;
	}
	pause->tid = stop.si_pid; /* an exec changes it */
	pause->signal = stop.si_status < NSIG ? stop.si_status : 0;
	return stop.si_status;
}

static unsigned long long *argument(struct user_regs_struct *registers, int index)
{
	unsigned long long *all[] = { &registers->rdi, &registers->rsi, &registers->rdx,
				      &registers->r10, &registers->r8,	&registers->r9 };

	return all[index];
}

static void read_call(struct pause *pause)
{
	struct user_regs_struct *found = &pause->found;

	/* The syscall instruction leaves its end in rcx. They differ if it is about to restart. */
	pause->call = (struct system_call){
		.number = found->rcx == found->rip ? (int64_t)found->orig_rax : -1,
		.sp = found->rsp,
		.pc = found->rip,
	};
	for (int i = 0; i < 6; i++)
		pause->call.arguments[i] = *argument(found, i);
}

/* A thread reads it again if it is paused again, so it is in use until that call has ended. */
static bool is_timeout_in_use(const struct tracee *tracee, struct range place, int32_t tid)
{
	struct system_call call;
	struct task task;
	int32_t user;

	if (!tracee_read(tracee, place.start + STUB_TIMEOUT_USER, &user, sizeof(user)) ||
	    user == tid || !task_read(user, &task) || task.pid != tracee->pid)
		return false;
	return !task_read_call(user, &call) || range_has(place, call.arguments[2]) ||
	       range_has(place, call.arguments[3]);
}

/* libc's callers do not expect it to keep the register that holds the timeout. */
static void shorten_timeout(struct pause *pause, const struct tracee *tracee, struct range place,
			    uint64_t waited_ns)
{
	struct wait wait = wait_of(pause->tid, &pause->call);
	unsigned long long *timeout;
	struct timespec given;
	uint64_t ns;

	if (wait.timeout < 0)
		return;
	timeout = argument(&pause->resume, wait.timeout);
	if (wait.is_timeout_in_ms && (int)*timeout > 0)
		ns = (uint64_t)(int)*timeout * NS_PER_MS;
	else if (!wait.is_timeout_in_ms && tracee_read(tracee, *timeout, &given, sizeof(given)) &&
		 (uint64_t)given.tv_sec <= UINT32_MAX)
		ns = (uint64_t)given.tv_sec * NS_PER_S + (uint64_t)given.tv_nsec;
	else
		return;
	if (waited_ns > ns + MAX_OVERDUE_NS)
		return;
	ns = ns > waited_ns ? ns - waited_ns : 1;
	if (wait.is_timeout_in_ms)
		*timeout = (ns + NS_PER_MS - 1) / NS_PER_MS;
	else if (!is_timeout_in_use(tracee, place, pause->tid) &&
		 place_write_stub(tracee, place, pause->tid) &&
		 place_write_word(place, pause->tid, STUB_TIMEOUT_USER, (uint64_t)pause->tid) &&
		 place_write_word(place, pause->tid, STUB_TIMEOUT, ns / NS_PER_S) &&
		 place_write_word(place, pause->tid, STUB_TIMEOUT + 8, ns % NS_PER_S))
		*timeout = place.start + STUB_TIMEOUT;
}

/* `since_ns` is a time when it was already in the call that /proc showed, or 0. */
static int mend_call(struct pause *pause, const struct tracee *tracee, struct range place,
		     const struct task *before, const struct system_call *asleep, uint64_t since_ns)
{
	bool is_repeated;

	if (ptrace(PTRACE_GETREGS, pause->tid, NULL, &pause->found) < 0)
		return -EAGAIN;
	pause->resume = pause->found;
	read_call(pause);
	/* First of all, since we may be killed. With this code, a handler still causes EINTR. */
	is_repeated =
		pause->found.rax == (uint64_t)-EINTR && wait_can_be_repeated(pause->call.number);
	if (is_repeated) {
		pause->resume.rax = -ERESTARTNOHAND;
		ptrace(PTRACE_SETREGS, pause->tid, NULL, &pause->resume);
	}
	if (!tracee_is_image_of(tracee, pause->tid) || !task_read(pause->tid, &pause->task))
		return -ESTALE;

	if (module_has(tracee->libc, pause->call.pc) || range_has(place, pause->call.pc)) {
		if (is_repeated && since_ns && pause->task.sleeps == before->sleeps + 1 &&
		    memcmp(asleep, &pause->call, sizeof(*asleep)) == 0)
			shorten_timeout(pause, tracee, place, lttctf_monotonic_ns() - since_ns);
		else
			transfer_rest(tracee, place, pause->tid, &pause->call, &pause->resume);
		if (memcmp(&pause->resume, &pause->found, sizeof(pause->found)) != 0)
			ptrace(PTRACE_SETREGS, pause->tid, NULL, &pause->resume);
	}
	pause->was_waiting = pause->call.number >= 0 && restart_code(&pause->resume);
	return 0;
}

int pause_begin(struct pause *pause, const struct tracee *tracee, struct range place,
		const struct task *task, const struct system_call *asleep, bool is_one_of_many)
{
	struct system_call still;
	uint64_t since_ns = 0;
	int result, stop;

	*pause = (struct pause){ .is_one_of_many = is_one_of_many };
	if (asleep && wait_of(task->tid, asleep).timeout >= 0) {
		uint64_t asleep_ns = task_asleep_ns(task);

		since_ns = lttctf_monotonic_ns() - asleep_ns;
		if (!task_read_call(task->tid, &still))
			since_ns = 0;
	}
	/* Without TRACESYSGOOD, our death in pause_step() would send it a SIGTRAP. */
	if (ptrace(PTRACE_SEIZE, task->tid, NULL, PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXIT) < 0)
		return errno == ESRCH ? -EAGAIN : -errno;
	pause->tid = task->tid;
	pause->start_ns = lttctf_monotonic_ns();
	ptrace(PTRACE_INTERRUPT, task->tid, NULL, NULL);
	stop = await_stop(pause);
	if (!stop)
		return -EAGAIN;
	/* Even a signal that it ignores interrupts a traced thread. */
	result = mend_call(pause, tracee, place, task, asleep, since_ns);
	return stop == INTERRUPT_STOP ? result : -EAGAIN;
}

bool pause_step(struct pause *pause, struct user_regs_struct *registers)
{
	int stop;

	do {
		if (ptrace(PTRACE_SYSCALL, pause->tid, NULL, (long)pause->signal) < 0)
			return false;
		stop = await_stop(pause);
	} while (stop && pause->signal);
	return stop == SYSCALL_STOP && ptrace(PTRACE_GETREGS, pause->tid, NULL, registers) == 0;
}

void pause_end(struct pause *pause)
{
	/* It fails if the thread was killed, which then has yet to report that. */
	while (pause->tid && ptrace(PTRACE_DETACH, pause->tid, NULL, (long)pause->signal) < 0)
		await_stop(pause);
	pause->tid = 0;
}
