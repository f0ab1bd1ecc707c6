#include "tools/attach/moment.h"

#include <linux/rseq.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include "tools/attach/waits.h"
#include "tools/common/alloc.h"
#include "tools/remote/unwind.h"

/* __libc_start_main and __libc_start_call_main, or clone and start_thread. */
#define START_FRAMES 2
#define MAX_SCANNED_SIZE (8 << 20)
#define CALL_SIZE 5
#define CALL_OPCODE 0xe8

struct position {
	const struct system_call *call; /* that it is in, or has just made; or NULL */
	struct wait wait;
	bool is_waiting;
	struct remote_stack stack;
	bool is_whole; /* each frame is known for sure */
};

const char *moment_text(enum moment moment)
{
	static const char *const texts[MOMENT_COUNT] = {
		[MOMENT_ON_LOCK] = "waiting for a lock",
		[MOMENT_IN_OTHER_CALL] = "in a system call that cannot be paused",
		[MOMENT_IN_LIBC] = "inside libc",
		[MOMENT_IN_CALLBACK] = "in a function that libc called back, or in a coroutine",
		[MOMENT_IN_LOADER] = "inside the dynamic loader, or kept out of it by a lock",
		[MOMENT_IN_ALLOCATOR] = "inside the allocator",
		[MOMENT_MAYBE_IN_ALLOCATOR] = "busy in an executable that has its own allocator",
		[MOMENT_IN_HANDLER] = "in a signal handler",
		[MOMENT_IN_TRACER] = "inside lttctf's own code",
		[MOMENT_ON_OTHER_STACK] = "on the stack of a coroutine or a signal handler",
		[MOMENT_LOW_ON_STACK] = "nearly out of stack",
	};

	return texts[moment];
}

static bool is_libc(const struct tracee *tracee, uint64_t address)
{
	return module_has(tracee->libc, address) || module_has(tracee->vdso, address);
}

/* Whether any of the addresses is in any of the functions, whose list ends with NULL. */
static bool is_in_functions(const struct remote_module *module, const char *const *names,
			    const uint64_t *addresses, size_t count)
{
	for (; *names; names++) {
		struct range function = module_export(module, *names);

		for (size_t i = 0; i < count; i++) {
			if (range_has(function, addresses[i]))
				return true;
		}
	}
	return false;
}

/* The code that signal handlers return to. */
static bool is_restorer(const struct tracee *tracee, uint64_t address)
{
	static const char restorer[] =
		"\x48\xc7\xc0\x0f\0\0\0\x0f\x05"; /* mov $15, %rax; syscall */
	char code[sizeof(restorer) - 1];

	return module_has(tracee->libc, address) &&
	       tracee_read(tracee, address, code, sizeof(code)) &&
	       memcmp(code, restorer, sizeof(code)) == 0;
}

/*
 * A handler is harmless if it has interrupted a function that takes no lock. PostgreSQL forks its
 * helpers in such a handler, and they never return from it. Returns false if there is another kind.
 */
static bool remove_harmless_handlers(const struct tracee *tracee, struct remote_stack *stack)
{
	static const char *const names[] = { "select",		"pselect",    "poll",
					     "ppoll",		"epoll_wait", "epoll_pwait",
					     "pause",		"sigsuspend", "sigprocmask",
					     "pthread_sigmask", "nanosleep",  "usleep",
					     "sleep",		NULL };
	unsigned int kept = 0, count = stack->count;

	for (unsigned int i = 0; i < count;) {
		uint64_t outermost = 0;

		if (!is_restorer(tracee, stack->frames[i]) &&
		    !is_restorer(tracee, stack->frames[i] - 1)) {
			stack->frames[kept++] = stack->frames[i++];
			continue;
		}
		for (i++; i < count && is_libc(tracee, stack->frames[i] - 1); i++)
			outermost = stack->frames[i] - 1;
		if (!is_in_functions(tracee->libc, names, &outermost, 1))
			return false;
	}
	stack->count = kept;
	return kept && kept < count;
}

/* An entry that ends in a jump leaves no frame, but its caller still shows the call. */
static bool has_allocator_entry(const struct tracee *tracee, const struct remote_module *module,
				const struct remote_stack *stack)
{
	static const char *const names[] = { "malloc",	 "calloc",	  "realloc",	    "free",
					     "memalign", "aligned_alloc", "posix_memalign", NULL };
	uint64_t addresses[2 * REMOTE_MAX_FRAMES];
	size_t count = 0;

	for (unsigned int i = 0; i < stack->count; i++) {
		uint8_t code[CALL_SIZE];
		int32_t distance;

		addresses[count++] = stack->frames[i] - 1;
		if (i && tracee_read(tracee, stack->frames[i] - CALL_SIZE, code, sizeof(code)) &&
		    code[0] == CALL_OPCODE) {
			memcpy(&distance, code + 1, sizeof(distance));
			addresses[count++] = stack->frames[i] + (uint64_t)(int64_t)distance;
		}
	}
	return is_in_functions(module, names, addresses, count);
}

/*
 * An allocator that is part of the executable cannot be told from the program by addresses, and one
 * that wraps other calls is on every stack. So these count only calls that no allocator makes.
 */
static enum moment judge_allocator(const struct judge *judge, const struct position *position,
				   const struct remote_module *module)
{
	const struct tracee *tracee = judge->tracee;
	const struct system_call *call = position->call;
	bool is_built_in = module == tracee->executable;
	enum moment doubt = is_built_in ? MOMENT_MAYBE_IN_ALLOCATOR : MOMENT_IN_ALLOCATOR;
	bool is_on_stack = is_built_in;

	for (unsigned int i = 0; i < position->stack.count; i++)
		is_on_stack |= module_has(module, position->stack.frames[i] - 1);
	if (!is_on_stack)
		return MOMENT_SAFE;
	/* If a second libc has started the thread, the program's libc does not know of it. */
	if (module_is_libc(module))
		return MOMENT_IN_LIBC;
	if (!call || position->wait.kind == WAIT_OTHER ||
	    (position->wait.may_be_allocators && !position->is_waiting))
		return doubt;
	/* Only libc's own waits, as for a condition variable, are surely not for a lock. */
	if ((call->number == SYS_futex || call->number == SYS_restart_syscall) &&
	    (!is_built_in || !module_has(tracee->libc, call->pc) ||
	     range_has(judge->glibc->syscall, call->pc)))
		return doubt;
	return has_allocator_entry(tracee, module, &position->stack) ? MOMENT_IN_ALLOCATOR :
								       MOMENT_SAFE;
}

/* `count` frames at the top are in libc or the shim. */
static enum moment judge_top(const struct judge *judge, const struct position *position,
			     unsigned int count)
{
	const struct system_call *call = position->call;
	bool has_shim = false;

	for (unsigned int i = 0; i < count; i++)
		has_shim |= module_has(judge->tracee->shim, position->stack.frames[i] - 1);
	if (!count)
		return MOMENT_SAFE;
	if (!call || position->wait.kind == WAIT_OTHER || (has_shim && !position->is_waiting))
		return has_shim ? MOMENT_IN_TRACER : MOMENT_IN_LIBC;
	if (!range_has(judge->glibc->syscall, call->pc) && wait_is_for_lock(call))
		return MOMENT_ON_LOCK;
	/* That is how the shim waits for its own lock, or for room in a buffer. */
	if (has_shim && range_has(judge->glibc->syscall, call->pc) &&
	    (wait_is_for_lock(call) || call->number == SYS_restart_syscall))
		return MOMENT_IN_TRACER;
	/* malloc reads files in /proc and /sys, but never has to wait for them. */
	if (!position->is_waiting && position->wait.may_be_allocators && count > 1)
		return MOMENT_IN_LIBC;
	return MOMENT_SAFE;
}

/* How many frames are left without those that started the thread. */
static unsigned int without_start(const struct tracee *tracee, const struct remote_stack *stack)
{
	unsigned int end = stack->count;
	unsigned int found = 0;

	if (end && !is_libc(tracee, stack->frames[end - 1] - 1))
		end--; /* _start */
	while (found < end && is_libc(tracee, stack->frames[end - 1 - found] - 1))
		found++;
	return found == START_FRAMES && found < end ? end - found : stack->count;
}

static enum moment judge_stack(const struct judge *judge, struct position *position)
{
	const struct tracee *tracee = judge->tracee;
	struct remote_stack *stack = &position->stack;
	unsigned int top = 0, end;
	enum moment moment;

	if (stack->has_signal_frame && !remove_harmless_handlers(tracee, stack))
		return MOMENT_IN_HANDLER;
	end = without_start(tracee, stack);
	position->is_whole = end < stack->count && stack->is_complete && !stack->has_guess;
	while (top < end && (is_libc(tracee, stack->frames[top] - 1) ||
			     module_has(tracee->shim, stack->frames[top] - 1)))
		top++;
	for (unsigned int i = 0; i < end; i++) {
		if (range_has(judge->place, stack->frames[i] - 1))
			return MOMENT_IN_TRACER;
		if (module_has(tracee->loader, stack->frames[i] - 1))
			return MOMENT_IN_LOADER;
	}
	moment = judge_top(judge, position, top);
	for (unsigned int i = top; !moment && i < end; i++) {
		if (is_libc(tracee, stack->frames[i] - 1))
			moment = MOMENT_IN_CALLBACK;
	}
	/* A thread of libc's own. */
	if (!moment && top == end && stack->is_complete)
		moment = MOMENT_IN_LIBC;
	for (size_t i = 0; !moment && tracee->allocators[i]; i++)
		moment = judge_allocator(judge, position, tracee->allocators[i]);
	return moment;
}

enum moment moment_of_sleeper(const struct judge *judge, const struct task *task,
			      const struct system_call *call)
{
	struct position position = { call, wait_of(task->tid, call), .is_waiting = true };
	struct remote_registers registers =
		remote_registers_from_syscall(call->arguments, call->sp, call->pc);

	/* Outside libc, the stub does not finish a transfer. */
	if (position.wait.kind == WAIT_OTHER ||
	    (position.wait.kind == WAIT_TRANSFER && !module_has(judge->tracee->libc, call->pc)))
		return MOMENT_IN_OTHER_CALL;
	remote_unwind(judge->tracee->space, &registers, NULL, 0, &position.stack);
	return judge_stack(judge, &position);
}

/* Looks for the address that handlers return to. One that is left over gives a false alarm. */
static bool may_be_in_handler(const struct tracee *tracee, uint64_t sp, uint64_t end)
{
	size_t count = (end - sp) / 8;
	uint64_t *words;
	bool may_be;

	if (end - sp > MAX_SCANNED_SIZE)
		return true;
	words = xcalloc(count + 1, 8);
	may_be = !tracee_read(tracee, end - 8 * count, words, 8 * count);
	for (size_t i = 0; !may_be && i < count; i++)
		may_be = is_restorer(tracee, words[i]);
	free(words);
	return may_be;
}

/* The kernel would not abort the sequence, since it would find the thread in the stub. */
static bool is_in_restartable_sequence(const struct tracee *tracee, const struct pause *pause)
{
	struct __ptrace_rseq_configuration registered;
	struct rseq_cs sequence;
	uint64_t address;

	return ptrace(PTRACE_GET_RSEQ_CONFIGURATION, pause->tid, sizeof(registered), &registered) >
		       0 &&
	       tracee_read(tracee, registered.rseq_abi_pointer + offsetof(struct rseq, rseq_cs),
			   &address, sizeof(address)) &&
	       tracee_read(tracee, address, &sequence, sizeof(sequence)) &&
	       pause->found.rip - sequence.start_ip < sequence.post_commit_offset;
}

enum moment moment_of_paused(const struct judge *judge, const struct pause *pause, size_t room)
{
	const struct tracee *tracee = judge->tracee;
	struct remote_registers registers = remote_registers_from_ptrace(&pause->found);
	struct position position = { .is_waiting = pause->was_waiting };
	bool is_main = pause->tid == tracee->pid && range_has(tracee->main_stack, pause->call.sp);
	struct range stack;
	enum moment moment;

	if (pause->call.number >= 0) {
		position.call = &pause->call;
		position.wait = wait_of(pause->tid, &pause->call);
	} else if (is_libc(tracee, pause->call.pc) || pause->found.rax == SYS_restart_syscall ||
		   is_in_restartable_sequence(tracee, pause)) {
		return MOMENT_IN_LIBC;
	}
	stack = is_main ? tracee->main_stack : glibc_thread_stack(tracee, pause->found.fs_base);
	if (!range_has(stack, pause->call.sp))
		return MOMENT_ON_OTHER_STACK;
	/* The main thread's stack grows, or else writing to it fails. */
	if (!is_main && !range_has(stack, pause->resume.rsp - room))
		return MOMENT_LOW_ON_STACK;
	/* Code that is newer than our list of modules could hide any caller, and may be the shim.
	 */
	if (glibc_is_loading(tracee, judge->glibc, pause->task.own_tid) ||
	    !remote_is_code(tracee->space, pause->call.pc))
		return MOMENT_IN_LOADER;
	remote_unwind(tracee->space, &registers, NULL, 0, &position.stack);
	moment = judge_stack(judge, &position);
	/* libc may have more frames than the unwinder found, and then any lock could be held. */
	if (!moment && !position.is_whole &&
	    is_libc(tracee, position.stack.frames[position.stack.count - 1] - 1) &&
	    without_start(tracee, &position.stack) == position.stack.count)
		return MOMENT_IN_LIBC;
	if (!moment && !position.is_whole &&
	    may_be_in_handler(tracee, pause->call.sp, stack.start + stack.size))
		return MOMENT_IN_HANDLER;
	return moment;
}
