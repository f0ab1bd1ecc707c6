#include "tools/probe/perf.h"

#include "tools/common/procfs.h"
#include "tools/probe/activity.h"
#include "tools/probe/clock.h"
#include "tools/probe/lifecycle.h"
#include "tools/remote/space.h"

/* A fork that was under way when a set was opened on its parent ends within this time. */
#define LONGEST_FORK_NS (100 * LTTCTF_NS_PER_MS)

#define RUNTIME_PREFIX "liblttctf"

/* These follow the header. See perf_event_open(2). */
struct task_record {
	int32_t pid, parent_pid, tid, parent_tid;
};

struct comm_record {
	int32_t pid, tid;
	char name[];
};

struct mmap_record {
	int32_t pid, tid;
	uint64_t start, size, offset;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags;
	char path[];
};

struct lost_record {
	uint64_t event, count;
};

static void on_sample(struct thread *thread, const struct perf_set *set,
		      const struct perf_ring *ring)
{
	const uint64_t *at = (const void *)(ring->id + 1);
	uint64_t abi = *at++;
	struct sample sample = {
		.period_ns = set->config.period_ns,
		.is_in_kernel = (ring->record->misc & PERF_RECORD_MISC_CPUMODE_MASK) ==
				PERF_RECORD_MISC_KERNEL,
	};

	if (abi == PERF_SAMPLE_REGS_ABI_64) {
		sample.registers = remote_registers_from_perf(at);
		at += __builtin_popcountll(REMOTE_PERF_REGISTERS);
		/* The size of the copy's room, the room, and how much of it was filled. */
		sample.stack = at + 1;
		sample.stack_size = *at ? at[1 + *at / sizeof(*at)] : 0;
	}
	activity_sample(thread, &sample);
}

static void on_mmap(struct process *process, const struct mmap_record *record)
{
	/* The kernel maps the program first. */
	if (!process->command.executable && !process->command.is_final &&
	    process->origin == ORIGIN_EXEC)
		process->command.executable = xstrdup(record->path);
	if (strncmp(basename(record->path), RUNTIME_PREFIX, strlen(RUNTIME_PREFIX)) == 0)
		lifecycle_note_runtime(process);
	if (process->space)
		remote_space_add(process->space,
				 &(struct remote_mapping){ record->start, record->size,
							   record->offset, record->major,
							   record->minor, record->inode,
							   record->generation, record->path });
}

static void check_set(struct thread *thread)
{
	struct process *process = thread->process;

	if (process->sessions && (thread->needs_own_set ||
				  !perf_set_fits(thread->set, lifecycle_wanted_config(process))))
		process->needs_check = true;
}

static void on_fork(struct thread *parent, struct perf_set *set, const struct task_record *record)
{
	struct process *process = parent->process;
	bool may_be_partial =
		!process->is_hidden && parent->set_since_ns &&
		probe_now() < parent->set_since_ns + (parent->has_forked ? 0 : LONGEST_FORK_NS);
	struct thread *thread;

	parent->has_forked |= probe_now() >= parent->set_since_ns;
	/* It shows in /proc a moment before its record, so we may have it already. */
	if (thread_find(record->tid))
		return;
	if (record->pid != process->pid) {
		if (process_find(record->pid) || !lifecycle_wanted_config(process).follows_children)
			return;
		process = lifecycle_fork(process, record->pid);
	}
	thread = lifecycle_add_thread(process, record->tid, parent->name);
	thread->set = set;
	thread->cpu = parent->cpu;
	thread->needs_own_set = may_be_partial || parent->needs_own_set;
	if (set->config.has_switches)
		activity_assume(thread, RUN_PREEMPTED);
	check_set(thread);
}

static void on_exec(struct thread *old, const char *name)
{
	struct process *process = lifecycle_exec(old->process, name, ORIGIN_EXEC);
	struct thread *thread = lifecycle_add_thread(process, process->pid, name);

	thread->set = old->set;
	thread->earlier_set = old->earlier_set;
	thread->set_since_ns = old->set_since_ns;
	thread->needs_own_set = old->needs_own_set;
	thread->has_forked = true;
	thread->cpu = old->cpu;
	if (thread->set && thread->set->config.has_switches)
		activity_assume(thread, RUN_ON);
	check_set(thread);
}

static void on_exit_of(struct thread *thread)
{
	struct process *process = thread->process;

	lifecycle_end_thread(thread);
	if (process->live_threads)
		return;
	/* The kernel also takes the events away at the exec of a program that gains privileges. */
	if (procfs_exit_status(process->pid) == PROCFS_STILL_RUNS)
		process->needs_check = process->is_detached = true;
	else
		lifecycle_end_process(process);
}

static bool believes(const struct thread *thread, const struct perf_set *set, uint32_t type)
{
	if (probe_now() >= thread->set_since_ns)
		return set == thread->set;
	if (thread->earlier_set)
		return set == thread->earlier_set;
	/* While its first set is being opened, only some CPUs tell of its switches. */
	return set == thread->set && type != PERF_RECORD_SWITCH && type != PERF_RECORD_SAMPLE;
}

static bool is_exec(const struct perf_event_header *record)
{
	return record->type == PERF_RECORD_COMM && (record->misc & PERF_RECORD_MISC_COMM_EXEC);
}

/* Returns NULL if the record is not to be believed. */
static struct thread *thread_of(const struct perf_ring *ring, const struct perf_set *set)
{
	struct thread *thread = thread_find(ring->id->tid);
	struct process *process;

	if (thread)
		return believes(thread, set, ring->record->type) ? thread : NULL;
	/* Whichever thread makes an exec takes the id of the first, which has ended by then. */
	process = is_exec(ring->record) ? process_find(ring->id->pid) : NULL;
	if (!process)
		return NULL;
	FOR_EACH_THREAD(other, process) {
		if (believes(other, set, PERF_RECORD_COMM))
			return other;
	}
	return NULL;
}

static void on_comm(struct thread *thread, const struct perf_event_header *header)
{
	const struct comm_record *record = (const void *)(header + 1);

	if (is_exec(header))
		on_exec(thread, record->name);
	else if (thread_find(record->tid))
		lifecycle_rename_thread(thread_find(record->tid), record->name);
}

static void report_losses(struct perf_ring *ring, uint64_t total)
{
	uint64_t count = total > ring->lost_reported ? total - ring->lost_reported : 0;

	ring->lost_reported += count;
	activity_records_lost(ring->cpu, thread_find(ring->last_tid), count);
}

static void handle_record(struct perf_ring *ring)
{
	const struct perf_event_header *record = ring->record;
	struct perf_set *set = perf_set_of(ring->id->event);
	struct thread *thread = set ? thread_of(ring, set) : NULL;
	const void *body = record + 1;

	if (record->type == PERF_RECORD_LOST) {
		ring->lost_in_records += ((const struct lost_record *)body)->count;
		return report_losses(ring, ring->lost_in_records);
	}
	if (!set)
		TELL_SOURCES(take_record, ring);
	if (!thread)
		return;
	ring->last_tid = thread->tid;
	thread->cpu = ring->cpu;
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return on_sample(thread, set, ring);
	case PERF_RECORD_SWITCH:
		if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
			return activity_switch_in(thread);
		return activity_switch_out(thread,
					   record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		return activity_throttle(thread, record->type == PERF_RECORD_THROTTLE);
	case PERF_RECORD_MMAP2:
		return on_mmap(thread->process, body);
	case PERF_RECORD_COMM:
		return on_comm(thread, record);
	case PERF_RECORD_FORK:
		return on_fork(thread, set, body);
	case PERF_RECORD_EXIT:
		return on_exit_of(thread);
	default:
		return;
	}
}

/*
 * The kernel writes a record of its losses only before the ring's next record, which may never
 * come. A ring that overflows is nearly half full when we look, just before or just after.
 */
static void begin_ring(struct perf_ring *ring)
{
	perf_ring_begin(ring);
	if (ring->head - ring->tail > ring->size / 4)
		ring->check_losses_at = ring->head;
}

static void finish_record(struct perf_ring *ring)
{
	uint64_t total;

	perf_ring_next(ring);
	if (ring->tail != ring->check_losses_at)
		return;
	total = perf_sets_count_lost(ring);
	TELL_SOURCES(add_lost, ring, &total);
	if (total > ring->lost_reported)
		report_losses(ring, total);
}

/*
 * No delay is needed. If one record leads to another, as a thread's leaving one CPU does to its
 * arrival on the next, then the first was published before the second was stamped. So each record
 * from before the mark has all those that it depends on in the rings, when we look after the mark.
 */
void perf_catch_up(void)
{
	uint64_t mark_ns = probe_clock_mark();
	static struct perf_ring **busy;
	size_t count = 0;

	busy = busy ?: xcalloc(perf_rings.count + 1, sizeof(void *));
	/* Keeps the loads of the heads from running ahead of the clock's reading. */
	lttctf_cycles_fence();
	for (size_t i = 0; i < perf_rings.count; i++) {
		begin_ring(&perf_rings.items[i]);
		if (perf_rings.items[i].record)
			busy[count++] = &perf_rings.items[i];
	}
	while (count) {
		size_t first = 0;
		uint64_t ns;

		for (size_t i = 1; i < count; i++)
			first = busy[i]->id->time < busy[first]->id->time ? i : first;
		ns = probe_clock_from_kernel(busy[first]->id->time);
		if (ns > mark_ns)
			break;
		TELL_SOURCES(catch_up, ns);
		probe_clock_advance(ns);
		handle_record(busy[first]);
		finish_record(busy[first]);
		if (!busy[first]->record)
			busy[first] = busy[--count];
	}
	TELL_SOURCES(catch_up, mark_ns);
	probe_clock_advance(mark_ns);
}
