/*
 * Runs in the kernel, at the system calls of every process on the machine, and sends those of the
 * marked ones to the probe. It knows nothing of any call but what the probe's plan for it says.
 */
#include "liblttctf/shared/syscalls/way.h"
#include "tools/probe/syscalls/files.bpf.h"
#include "tools/probe/syscalls/memory.bpf.h"

#define MAX_NAMESPACE_LEVELS 33
#define SHORT_STACK 512

/* The kernel lets only a program with such a licence read memory. */
char licence[] SEC("license") = "Dual MIT/GPL";

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct wire_mark);
} marks SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct thread);
} threads SEC(".maps");

/* What the probe's pid namespace calls the task. */
CHECKED_ONCE int id_of(__u64 task)
{
	const struct pid *pid = BPF_CORE_READ((struct task_struct *)task, thread_pid);
	const struct wire_shared *settings = get_shared();
	const struct upid *id = pid->numbers;
	__u32 level = BPF_CORE_READ(pid, level);

	for (__u32 i = 0; settings && i <= level && i < MAX_NAMESPACE_LEVELS; i++) {
		if (BPF_CORE_READ(id, ns, ns.inum) == settings->pid_namespace)
			return BPF_CORE_READ(id, nr);
		id = (void *)id + bpf_core_type_size(struct upid);
	}
	return 0;
}

/* A task's address would be refused as a number, unless it has been read as one. */
static __always_inline __s32 tid_of(struct task_struct *task)
{
	__u64 address;

	bpf_probe_read_kernel(&address, sizeof(address), &task);
	return id_of(address);
}

static __always_inline void count_lost(struct thread *thread, __u32 events)
{
	struct wire_shared *settings = get_shared();

	if (settings)
		__sync_fetch_and_add(&settings->lost, events);
	if (thread)
		thread->lost += events;
}

static __always_inline void reset(struct thread *thread, struct task_struct *task)
{
	thread->pid = tid_of(task->group_leader);
	thread->tid = tid_of(task);
	thread->last_result = 0;
	for (int i = 0; i < WIRE_FILE_SLOTS; i++)
		((volatile __u32 *)thread->files)[i] = 0;
}

/* Returns NULL if its process is not marked. `events` are lost if there is no memory. */
static __always_inline struct thread *thread_of(struct task_struct *task, __u32 events)
{
	const struct wire_mark *mark = bpf_task_storage_get(&marks, task->group_leader, NULL, 0);
	struct thread *thread;

	if (!mark)
		return NULL;
	thread = bpf_task_storage_get(&threads, task, NULL, BPF_LOCAL_STORAGE_GET_F_CREATE);
	if (!thread) {
		count_lost(NULL, events);
		return NULL;
	}
	if (thread->serial != mark->serial) {
		thread->serial = mark->serial;
		thread->phase = OUTSIDE_CALL;
		reset(thread, task);
	}
	thread->follows_children = mark->follows_children;
	return thread;
}

static __always_inline const struct wire_plan *plan_of(const struct thread *thread)
{
	const struct wire_shared *settings = get_shared();
	__u64 index = thread->flags & WIRE_IS_32_BIT ? WIRE_PLANS : thread->number;

	return settings ? &settings->plans[at_most(index, WIRE_PLANS - 1)] : NULL;
}

/* Returns false for a call of lttctf's own code. */
static __always_inline bool take_call(struct thread *thread, const struct pt_regs *registers)
{
	bool is_32_bit = bpf_get_current_task_btf()->thread_info.status & STATUS_IN_32_BIT_CALL;
	__u64 *to = thread->arguments;
	__u64 code = 0;

	if (!wire_resumes_call(registers->orig_ax, thread->last_result) || is_32_bit)
		thread->number = registers->orig_ax;
	thread->flags = is_32_bit ? WIRE_IS_32_BIT : 0;
	to[0] = registers->di;
	to[1] = registers->si;
	to[2] = registers->dx;
	to[3] = registers->r10;
	to[4] = registers->r8;
	to[5] = registers->r9;
	if (!is_32_bit) {
		bpf_probe_read_user(&code, sizeof(code), (void *)registers->ip);
		return !wire_is_own_call(code);
	}
	asm volatile("" : : : "memory");
	to[0] = (__u32)registers->bx;
	to[1] = (__u32)registers->cx;
	to[2] = (__u32)registers->dx;
	to[3] = (__u32)registers->si;
	to[4] = (__u32)registers->di;
	to[5] = (__u32)registers->bp;
	return true;
}

static __always_inline void begin_draft(struct draft *draft, const struct thread *thread)
{
	draft->call = (struct wire_call){ .number = thread->number, .flags = thread->flags };
	__builtin_memcpy(draft->call.arguments, thread->arguments, sizeof(thread->arguments));
	draft->size = sizeof(draft->call);
}

static __always_inline bool has_relative_path(const struct thread *thread,
					      const struct wire_plan *plan)
{
	for (int i = 0; i < WIRE_COPIES; i++) {
		const struct wire_copy *copy = &plan->at_entry[i];
		char first = 0;

		if (copy->kind != COPY_PATH)
			continue;
		bpf_probe_read_user(&first, 1,
				    (void *)thread->arguments[at_most(copy->argument, 5)]);
		if (first != '/')
			return true;
	}
	return false;
}

static __always_inline __u32 tell_of_argument(struct thread *thread, __u8 place)
{
	__s32 fd = place ? thread->arguments[at_most(place - 1, 5)] : -1;

	return fd < 0 ? 0 : tell_of_file(thread, ENTRY_DRAFT, fd);
}

/* When the probe is behind, a short stack is better than a lost call. */
static __always_inline void add_stack(struct draft *draft, const struct pt_regs *registers)
{
	struct wire_region *region = (void *)&draft->bytes[at_most(draft->size, DRAFT_ROOM)];
	__u32 flags = draft->call.flags;

	if (draft->size > DRAFT_ROOM)
		return;
	*region = (struct wire_region){ 0, sizeof(*registers) };
	bpf_probe_read_kernel(region + 1, sizeof(*registers), registers);
	draft->size += sizeof(*region) + sizeof(*registers);
	copy_bytes(ENTRY_DRAFT, registers->sp, is_ring_half_full() ? SHORT_STACK : WIRE_MAX_STACK);
	draft->call.flags = flags | WIRE_HAS_STACK;
}

SEC("tp_btf/sys_enter")
int on_entry(__u64 *context)
{
	struct thread *thread = thread_of(bpf_get_current_task_btf(), 1);
	const struct pt_regs *registers = (void *)context[0];
	__u32 files[WIRE_FILES];
	const struct wire_plan *plan;
	struct draft *draft;
	bool is_programs;

	if (!thread || !(draft = get_draft(ENTRY_DRAFT)))
		return 0;
	/* The kernel skips a program that has been preempted on this CPU. */
	if ((thread->phase == IN_CALL || thread->phase == IN_LOST_CALL) && (plan = plan_of(thread)))
		count_lost(thread, plan->exit_events);
	is_programs = take_call(thread, registers);
	plan = plan_of(thread);
	thread->phase = IN_UNSENT_CALL;
	if (!is_programs && (__u32)thread->arguments[5] == LTTCTF_SYSCALLS_REWRITTEN)
		send(thread, &draft->call.head, WIRE_REWRITTEN, sizeof(struct wire_head),
		     bpf_ktime_get_ns());
	if (!is_programs || !plan || !plan->is_sent)
		return 0;
	files[0] = tell_of_argument(thread, plan->descriptors[0]);
	files[1] = tell_of_argument(thread, plan->descriptors[1]);
	files[2] = has_relative_path(thread, plan) ?
			   tell_of_file(thread, ENTRY_DRAFT, CURRENT_DIRECTORY) :
			   0;
	begin_draft(draft, thread);
	__builtin_memcpy(draft->call.files, files, sizeof(files));
	copy_arguments(ENTRY_DRAFT, plan->at_entry);
	thread->flags = draft->call.flags;
	if (plan->stack == STACK_ALWAYS ||
	    (plan->stack == STACK_IF_FUTEX_WAIT && wire_is_futex_wait(thread->arguments[1])))
		add_stack(draft, registers);
	thread->phase = IN_CALL;
	if (send_draft(thread, draft, WIRE_ENTRY, bpf_ktime_get_ns()))
		return 0;
	thread->phase = IN_LOST_CALL;
	count_lost(thread, plan->entry_events);
	return 0;
}

SEC("tp_btf/sys_exit")
int on_exit(__u64 *context)
{
	struct thread *thread = thread_of(bpf_get_current_task_btf(), 1);
	__s64 result = context[1];
	const struct wire_plan *plan;
	__u32 result_file = 0;
	struct draft *draft;
	__u32 phase;
	__u64 time;

	if (!thread || !(draft = get_draft(EXIT_DRAFT)))
		return 0;
	phase = thread->phase;
	thread->phase = OUTSIDE_CALL;
	/* It was in the call when we came, or a seccomp filter has refused the call. */
	if (phase == OUTSIDE_CALL) {
		if (!take_call(thread, (void *)context[0]) || (__s32)thread->number == -1)
			return 0;
		thread->flags |= WIRE_LACKS_ENTRY;
	}
	thread->last_result = result;
	plan = plan_of(thread);
	if (phase == IN_UNSENT_CALL || !plan || (phase == OUTSIDE_CALL && !plan->is_sent))
		return 0;
	if (phase == IN_LOST_CALL) {
		count_lost(thread, plan->exit_events);
		return 0;
	}
	time = bpf_ktime_get_ns();
	if (plan->returns_descriptor && result >= 0)
		result_file = tell_of_file(thread, EXIT_DRAFT, result);
	begin_draft(draft, thread);
	draft->call.result = result;
	draft->call.result_file = result_file;
	copy_arguments(EXIT_DRAFT, plan->at_exit);
	if (thread->flags & (WIRE_HAS_FAULT | WIRE_LACKS_ENTRY))
		copy_arguments(EXIT_DRAFT, plan->at_entry);
	if (!send_draft(thread, draft, WIRE_EXIT, time))
		count_lost(thread,
			   plan->exit_events + (phase == OUTSIDE_CALL ? plan->entry_events : 0));
	return 0;
}

SEC("tp_btf/sched_process_fork")
int on_fork(__u64 *context)
{
	struct thread *parent = thread_of(bpf_get_current_task_btf(), 0);
	struct task_struct *task = (void *)context[1];
	struct wire_fork record;
	struct thread *child;

	if (!parent)
		return 0;
	if (task == task->group_leader && parent->follows_children)
		bpf_task_storage_get(&marks, task, &(struct wire_mark){ parent->serial, true },
				     BPF_LOCAL_STORAGE_GET_F_CREATE);
	child = thread_of(task, 0);
	if (!child)
		return 0;
	/* It returns from a call that it never made. */
	child->phase = IN_UNSENT_CALL;
	record.pid = child->pid;
	record.tid = child->tid;
	send(parent, &record.head, WIRE_FORK, sizeof(record), bpf_ktime_get_ns());
	return 0;
}

/* An exec that succeeds has no exit with the old memory. Linux has had this since 6.10. */
SEC("tp_btf/sched_prepare_exec")
int before_exec(__u64 *context)
{
	struct thread *thread = thread_of(bpf_get_current_task_btf(), 0);
	struct draft *draft = get_draft(RETRY_DRAFT);
	const struct wire_plan *plan;

	(void)context;
	if (!thread || !draft || thread->phase != IN_CALL || !(thread->flags & WIRE_HAS_FAULT) ||
	    !(plan = plan_of(thread)))
		return 0;
	begin_draft(draft, thread);
	copy_arguments(RETRY_DRAFT, plan->at_entry);
	send_draft(thread, draft, WIRE_RETRY, 0);
	return 0;
}

SEC("tp_btf/sched_process_exec")
int on_exec(__u64 *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread *thread = bpf_task_storage_get(&threads, task, NULL, 0);
	struct draft *draft = get_draft(EXEC_DRAFT);
	struct wire_image *image;

	(void)context;
	if (!thread || !draft || (thread->phase != IN_CALL && thread->phase != IN_LOST_CALL))
		return 0;
	/* Another thread than the first has now taken its place. */
	if (thread->tid != thread->pid)
		bpf_task_storage_get(
			&marks, task,
			&(struct wire_mark){ thread->serial, thread->follows_children },
			BPF_LOCAL_STORAGE_GET_F_CREATE);
	thread->phase = IN_UNSENT_CALL;
	begin_draft(draft, thread);
	image = &draft->call.image;
	image->argv_start = task->mm->arg_start;
	image->argv_end = task->mm->arg_end;
	image->code_start = task->mm->start_code;
	image->stack_start = task->mm->start_stack;
	bpf_get_current_comm(image->name, sizeof(image->name));
	copy_bytes(EXEC_DRAFT, image->argv_start,
		   at_most(image->argv_end - image->argv_start, WIRE_MAX_DATA));
	send_draft(thread, draft, WIRE_EXEC, bpf_ktime_get_ns());
	reset(thread, task);
	return 0;
}

SEC("tp_btf/sched_process_exit")
int on_end(__u64 *context)
{
	struct thread *thread = thread_of(bpf_get_current_task_btf(), 0);
	struct wire_head record;

	(void)context;
	if (thread)
		send(thread, &record, WIRE_END, sizeof(record), bpf_ktime_get_ns());
	return 0;
}
