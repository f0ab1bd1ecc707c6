#include "tools/probe/syscalls/ebpf-records.h"

#include <sys/param.h>

#include "tools/common/task.h"
#include "tools/probe/clock.h"
#include "tools/probe/emit.h"
#include "tools/probe/syscalls/calls.h"
#include "tools/probe/syscalls/ebpf-ring.h"
#include "tools/probe/syscalls/ebpf-witness.h"
#include "tools/probe/syscalls/ebpf.h"

/* A thread's next record tells of its losses. Where that cannot be awaited, the total does. */
static uint64_t lost_in_records;
static uint64_t lost_counted;

static void count_losses(struct thread *thread, uint64_t total)
{
	if (total <= lost_counted)
		return;
	emit_losses(thread, thread->process->syscall_sessions, total - lost_counted,
		    LTTCTF_LOSS_IN_EBPF);
	lost_counted = total;
}

void ebpf_records_settle_losses(struct thread *thread)
{
	const struct process *process = thread->process;

	if (process->syscalls->mechanism == BY_EBPF && process->syscall_sessions &&
	    !process->is_hidden)
		count_losses(thread, ebpf_lost());
}

static void on_call(struct thread *thread, const struct wire_call *record)
{
	struct witness *witness = ebpf_witness_of(thread, record);
	struct traced_thread *traced = traced_thread_of(thread);

	/* calls_begin_blocked() has begun most of those whose entry we missed. */
	if (record->head.kind == WIRE_ENTRY ||
	    ((record->flags & WIRE_LACKS_ENTRY) &&
	     (!traced->is_in_call || traced->call.number != record->number)))
		calls_begin(witness, record->number, (const uint64_t *)record->arguments,
			    record->flags & WIRE_IS_32_BIT);
	if (record->head.kind != WIRE_EXIT)
		return;
	calls_end(witness, record->result);
	if (ebpf_is_exec(record))
		thread->process->syscalls->is_about_to_exec = false;
}

/* A brief program has gone before /proc can be asked. */
static void on_exec(const struct wire_call *record)
{
	const struct wire_image *image = &record->image;
	struct thread *thread = traced_exec(record->head.pid, image->name);
	size_t size = image->argv_end - image->argv_start;
	const char *arguments = ebpf_witness_find(record, image->argv_start, &size);
	struct command *command = thread ? &thread->process->command : NULL;
	const char *end = arguments ? memrchr(arguments, 0, size) : NULL;

	if (thread)
		thread->process->image_mark =
			task_image_mark(image->code_start, image->stack_start);
	if (end && command && !command->is_final && !command->count) {
		buffer_add(&command->arguments, arguments, end + 1 - arguments);
		for (size_t i = 0; i < command->arguments.size; i++)
			command->count += !arguments[i];
	}
	witness_free_room();
}

static void on_fork(struct thread *parent, const struct wire_fork *record)
{
	struct thread *child = traced_fork(parent->process, parent->name, record->pid, record->tid);

	traced_take(child->process, BY_EBPF);
	traced_thread_of(child)->has_made_call = true;
}

static void handle(const struct wire_head *record)
{
	struct thread *thread = record->kind == WIRE_EXEC || record->kind == WIRE_END ?
					thread_find(record->tid) :
					traced_find_thread(record->pid, record->tid);

	lost_in_records += record->lost;
	if (thread && record->lost)
		count_losses(thread, lost_in_records);
	if (record->kind == WIRE_EXEC)
		on_exec((const void *)record);
	else if (record->kind == WIRE_END)
		traced_end(record->tid);
	else if (!thread)
		ebpf_unmark(record->pid);
	else if (record->kind == WIRE_ENTRY || record->kind == WIRE_EXIT)
		on_call(thread, (const void *)record);
	else if (record->kind == WIRE_FILE)
		ebpf_witness_add_file(thread, (const void *)record);
	else if (record->kind == WIRE_FORK)
		on_fork(thread, (const void *)record);
	else if (record->kind == WIRE_REWRITTEN)
		traced_rewritten(thread->process);
}

void ebpf_records_take_until(uint64_t ns)
{
	const struct wire_head *record;

	while ((record = ebpf_ring_after(NULL))) {
		uint64_t time_ns = record->time ? probe_clock_from_kernel(record->time) : 0;

		if (time_ns >= ns)
			return;
		probe_clock_advance(time_ns);
		handle(record);
		ebpf_ring_release(record);
	}
}
