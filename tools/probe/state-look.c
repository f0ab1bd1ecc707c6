#include "tools/probe/state-look.h"

#include <errno.h>
#include <sys/param.h>

#include "tools/common/map.h"
#include "tools/probe/clock.h"
#include "tools/probe/emit.h"
#include "tools/probe/perf.h"
#include "tools/remote/memory.h"
#include "tools/remote/space.h"

/* Most stacks fit, and it takes a few microseconds to copy. */
#define STACK_COPY_SIZE 16384
#define TICK_NS (10 * LTTCTF_NS_PER_MS)
#define MAX_NEWBORN_NS LTTCTF_NS_PER_SECOND

#define NO_SCHEDSTAT_NOTICE \
	"may seem blocked where it waited for a processor, because the kernel lacks CONFIG_SCHED_INFO"

#define TEXT(name)                               \
	{                                        \
		name, .type = LTTCTF_TYPE_STRING \
	}
#define FLAG(name)                             \
	{                                      \
		name, .type = LTTCTF_TYPE_BOOL \
	}

struct event_type state_type = {
	"sched:state", LTTCTF_GROUP_SCHED,
	.fields = FIELDS({ "state", FIELD_U8, (const char *const[]){ POLLED_STATE_NAMES, NULL } },
			 { "interval_ns", .type = FIELD_U64 }, { "running_ns", .type = FIELD_U64 },
			 { "runnable_ns", .type = FIELD_U64 }, { "blocks", .type = FIELD_U32 },
			 TEXT("call"),
			 { "wait", FIELD_U8, (const char *const[]){ WAIT_KIND_NAMES, NULL } },
			 { "fd", .type = FIELD_I32 }, TEXT("path"), TEXT("addr"),
			 TEXT("local_addr"), FLAG("server"),
			 { "lock", .type = LTTCTF_TYPE_POINTER }, { "owner", .type = FIELD_I32 },
			 FLAG("owner_gone"), FLAG("timed"), FLAG("hidden"), TEXT("wchan"))
};

struct look {
	enum polled_state state;
	struct task_counters counters;
	bool is_hidden;
	struct remote_stack stack;
	struct wait wait;
};

/* A thread's counters go on through an exec, so its next image starts from these. */
struct baseline {
	struct task_counters counters;
	uint64_t blocks;
	uint64_t ns;
};

static struct map before_exec = { .extra_words = sizeof(struct baseline) / sizeof(uint64_t) - 1 };

struct polled *polled_of(struct thread *thread)
{
	if (!thread->state) {
		thread->state = xcalloc(1, sizeof(struct polled));
		((struct polled *)thread->state)->schedstat_fd = -1;
	}
	return thread->state;
}

int32_t thread_inner_tid(struct thread *thread)
{
	struct polled *polled = polled_of(thread);
	struct task status;

	if (!polled->inner_tid && task_read_living(thread->tid, &status))
		polled->inner_tid = status.own_tid;
	return polled->inner_tid;
}

/* All that a thread has done counts, if it began while it or its parent was observed. */
static struct baseline first_baseline(const struct thread *thread, const struct look *look)
{
	const struct process *parent = process_find(thread->process->parent_pid);
	uint64_t observed_ns = probe_now() - MIN(thread->process->start_ns,
						 parent ? parent->start_ns : UINT64_MAX);
	uint64_t counted_ns = look->counters.running_ns + look->counters.runnable_ns;
	struct baseline *carried = map_find(&before_exec, (uint32_t)thread->tid);
	struct baseline baseline = { look->counters, look->wait.status.sleeps, probe_now() };
	struct task task;
	uint64_t age_ns;

	/* By the time that a record tells of an exec, the counters are of both images. */
	if (thread->process->origin == ORIGIN_EXEC && thread->tid == thread->process->pid)
		return baseline;
	if (carried) {
		baseline = probe_now() - carried->ns < MAX_NEWBORN_NS ? *carried : baseline;
		map_remove(&before_exec, carried);
		return baseline;
	}
	age_ns = task_read_stat(thread->tid, &task) ? task_age_ns(&task) : UINT64_MAX;
	if (age_ns > MIN(observed_ns + TICK_NS, MAX_NEWBORN_NS))
		return baseline;
	age_ns = look->wait.status.sleeps && age_ns > TICK_NS / 2 ? age_ns - TICK_NS / 2 : 0;
	return (struct baseline){ .ns = probe_now() - MAX(age_ns, counted_ns) };
}

static uint64_t growth(uint64_t *kept, uint64_t now)
{
	uint64_t before = *kept;

	*kept = MAX(before, now);
	return *kept - before;
}

static void emit_look(struct thread *thread, const struct look *look)
{
	struct polled *polled = polled_of(thread);
	const struct wait *wait = &look->wait;

	if (!polled->has_baseline) {
		struct baseline baseline = first_baseline(thread, look);

		polled->counters = baseline.counters;
		polled->blocks = baseline.blocks;
		polled->polled_ns = baseline.ns;
		polled->has_baseline = true;
	}
	polled->has_exited = look->state == POLLED_EXITED;
	emit(thread, &state_type,
	     (uint64_t[]){ look->state, growth(&polled->polled_ns, probe_now()),
			   growth(&polled->counters.running_ns, look->counters.running_ns),
			   growth(&polled->counters.runnable_ns, look->counters.runnable_ns),
			   growth(&polled->blocks, wait->status.sleeps), STRING_SLOTS(wait->call),
			   wait->kind, (uint64_t)wait->fd, STRING_SLOTS(wait->path),
			   STRING_SLOTS(wait->addr), STRING_SLOTS(wait->local_addr),
			   wait->is_server, wait->lock, (uint64_t)wait->owner, wait->is_owner_gone,
			   wait->has_timeout, look->is_hidden, STRING_SLOTS(wait->wchan) },
	     &look->stack);
}

static struct look *start_look(struct thread *thread)
{
	static struct look look;

	look.state = POLLED_RUNNING;
	look.counters = polled_of(thread)->counters;
	look.is_hidden = false;
	look.stack.count = 0;
	memset(&look.wait, 0, offsetof(struct wait, path) + 1);
	look.wait.thread = thread;
	look.wait.fd = -1;
	look.wait.set_memory = &polled_of(thread)->set_memory;
	return &look;
}

/* Without perf events, nothing tells of a library that was loaded. */
static void unwind(struct look *look, const void *copy, size_t size)
{
	struct remote_space *space = look->wait.thread->process->space;
	struct remote_registers registers = { 0 };
	struct remote_stack *stack = &look->stack;

	remote_register_set(&registers, REMOTE_SP, look->wait.registers.sp);
	remote_register_set(&registers, REMOTE_PC, look->wait.registers.pc);
	remote_unwind(space, &registers, copy, size, stack);
	if (stack->is_complete ||
	    (stack->count && remote_is_code(space, stack->frames[stack->count - 1] - 1)))
		return;
	if (!look->wait.thread->set && search_begin(&look->wait)) {
		remote_space_read_maps(space);
		search_end();
		remote_unwind(space, &registers, copy, size, stack);
	}
}

static bool has_run(const struct look *look, int schedstat_fd)
{
	struct task_counters again;

	return !task_read_counters(look->wait.thread->tid, schedstat_fd, &again) ||
	       memcmp(&again, &look->counters, sizeof(again)) != 0;
}

/* A 32-bit program has other numbers for its calls, and its registers' upper halves are unused. */
static bool is_32_bit(const struct look *look)
{
	const struct system_call *registers = &look->wait.registers;
	const struct remote_module *module =
		remote_module_at(look->wait.thread->process->space, registers->pc);

	return registers->sp <= UINT32_MAX && registers->pc <= UINT32_MAX &&
	       (!module || !module->file);
}

/* The wait may be short, so what goes with it is copied first, and understood afterwards. */
static void describe_wait(struct look *look, int schedstat_fd)
{
	static char copy[STACK_COPY_SIZE];
	struct wait *wait = &look->wait;
	int32_t tid = wait->thread->tid;
	size_t size = remote_read(tid, wait->registers.sp, copy, sizeof(copy));

	look->is_hidden = !size && (errno == EPERM || errno == EACCES);
	wait_note_descriptor(wait);
	look->state = has_run(look, schedstat_fd) ? POLLED_WOKEN : POLLED_BLOCKED;
	if (look->state == POLLED_BLOCKED) {
		task_read_wchan(tid, wait->wchan, sizeof(wait->wchan));
		unwind(look, copy, size);
	}
	if (look->stack.count && !look->stack.is_complete && size == sizeof(copy)) {
		unwind(look, NULL, 0);
		if (look->stack.count < 2 || has_run(look, schedstat_fd))
			unwind(look, copy, size);
	}
}

static void observe(struct look *look, struct polled *polled)
{
	struct wait *wait = &look->wait;
	int32_t tid = wait->thread->tid;
	bool exists = task_read_counters(tid, polled->schedstat_fd, &look->counters);
	int error = task_read_syscall(tid, &wait->registers);
	bool has_registers = !error && wait->registers.pc && !is_32_bit(look);

	if (has_registers)
		describe_wait(look, polled->schedstat_fd);
	if (!task_read_living(tid, &wait->status) || !exists) {
		look = start_look(wait->thread);
		task_read_counters(tid, polled->schedstat_fd, &look->counters);
		look->state = POLLED_EXITED;
		return;
	}
	if (has_registers) {
		wait_describe_call(wait);
	} else if (error != -EAGAIN && wait->status.state != 'R') {
		look->state = POLLED_BLOCKED;
		look->is_hidden = error == -EPERM || error == -EACCES;
		task_read_wchan(tid, wait->wchan, sizeof(wait->wchan));
		wait_describe_by_wchan(wait);
	}
	if (look->state == POLLED_BLOCKED && has_run(look, polled->schedstat_fd))
		look->state = POLLED_WOKEN;
	if (look->state != POLLED_RUNNING &&
	    (wait->status.state == 'T' || wait->status.state == 't')) {
		wait->kind = WAIT_STOPPED;
		wait->owner = 0;
	}
	if (strcmp(wait->wchan, "0") == 0)
		*wait->wchan = '\0';
}

uint64_t look_at(struct thread *thread, bool is_thorough)
{
	struct polled *polled = polled_of(thread);
	struct look *look = start_look(thread);
	const struct wait *wait = &look->wait;
	uint64_t began_ns;

	look->wait.is_thorough = is_thorough;
	polled->switches = thread->switches;
	observe(look, polled);
	began_ns = lttctf_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	perf_catch_up();
	began_ns = lttctf_clock_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns;
	/* The kernel's record of an exit is about to come, with the exact time. */
	if (thread->has_ended || (look->state == POLLED_EXITED && thread->run != RUN_UNKNOWN))
		return began_ns;
	if (look->state == POLLED_BLOCKED && polled->switches != thread->switches)
		look->state = POLLED_WOKEN;
	/* The lock may have changed hands before its owner was read. */
	if (look->state == POLLED_WOKEN && wait->lock)
		look->wait.owner = look->wait.is_owner_gone = 0;
	/* It was only another try at the same wait. */
	if (!is_thorough && polled->is_incomplete && wait->is_incomplete &&
	    memcmp(&polled->counters, &look->counters, sizeof(look->counters)) == 0)
		return began_ns;
	if (!polled->has_baseline && thread->tid == thread->process->pid &&
	    look->state == POLLED_BLOCKED && !look->counters.slices)
		emit_notice(thread->process, NO_SCHEDSTAT_NOTICE);
	emit_look(thread, look);
	polled->counters.slices = look->counters.slices;
	polled->inner_tid = wait->status.own_tid;
	polled->is_blocked = look->state == POLLED_BLOCKED;
	polled->is_incomplete = wait->is_incomplete;
	polled->owner_word = wait->owner_word;
	polled->owner = wait_kind_has_thread(wait->kind) && !wait->is_owner_gone ? wait->owner : 0;
	return began_ns;
}

/* This may run inside look_at(), whose look must stay as it is. */
void look_last(struct thread *thread)
{
	static struct look look = { POLLED_EXITED, .wait.fd = -1 };
	bool is_exec = thread->process->has_executed && thread->tid == thread->process->pid;
	struct polled *polled = polled_of(thread);

	if (polled->has_exited)
		return;
	look.counters = polled->counters;
	look.wait.status.sleeps = polled->blocks;
	if (!is_exec || thread->run == RUN_UNKNOWN) {
		task_read_counters(thread->tid, polled->schedstat_fd, &look.counters);
		task_read_living(thread->tid, &look.wait.status);
	}
	emit_look(thread, &look);
	if (is_exec && thread->run == RUN_UNKNOWN)
		*(struct baseline *)map_get(&before_exec, (uint32_t)thread->tid) =
			(struct baseline){ polled->counters, polled->blocks, probe_now() };
}
