#include "tools/probe/lifecycle.h"

#include "tools/probe/activity.h"
#include "tools/probe/clock.h"
#include "tools/probe/emit.h"
#include "tools/probe/output.h"
#include "tools/probe/proc.h"
#include "tools/probe/process-info.h"
#include "tools/probe/rules.h"
#include "tools/remote/space.h"

/* Pids that were used again could make a circle. */
#define MAX_ANCESTORS 64

#define NAMESPACE_NOTICE \
	"is in a new pid namespace, so its own events and those of @cpu and @sched seem to be of two processes; start it first, and give its pid to -p"

uint64_t lifecycle_last_birth_ns;

static bool has_changed;

void lifecycle_note_change(void)
{
	has_changed = true;
}

static struct process *add_process(int32_t pid, int32_t parent_pid, const char *program,
				   struct reach reach, enum origin origin)
{
	struct process *process = process_table_add(pid);

	process->parent_pid = parent_pid;
	process->reach = reach;
	process->origin = origin;
	process->start_ns = process->checked_ns = lifecycle_last_birth_ns = probe_now();
	process->needs_check = origin == ORIGIN_UNSEEN;
	snprintf(process->program, sizeof(process->program), "%s", program);
	if (origin != ORIGIN_FORK)
		proc_complete_name(pid, process->program);
	return process;
}

static void choose(struct process *process, const struct remote_space *inherited)
{
	rules_choose(process);
	if (!process->sessions || process->space || process->is_hidden)
		return;
	process->space = inherited ? remote_space_fork(inherited, process->pid) :
				     remote_space_new(process->pid);
	/* Records tell of all that a new program maps. */
	if (!inherited && (process->origin != ORIGIN_EXEC || process->live_threads))
		remote_space_read_maps(process->space);
}

void lifecycle_apply_rules(struct process *process)
{
	choose(process, NULL);
	process->needs_check |= process->sessions != 0;
	has_changed = true;
	FOR_EACH_THREAD(thread, process) {
		thread->is_refused = false;
		activity_apply_rules(thread);
	}
}

struct perf_config lifecycle_wanted_config(const struct process *process)
{
	return (struct perf_config){ activity_wanted_period(process),
				     activity_wants_switches(process),
				     process->reach.is_for_all || process->reach.with_children };
}

struct reach lifecycle_reach_of_children(const struct process *parent)
{
	struct reach reach = parent->reach;

	reach.sessions = reach.with_children;
	return reach;
}

struct process *lifecycle_add_running(int32_t pid, int32_t parent_pid, const char *program,
				      struct reach reach)
{
	struct process *process = add_process(pid, parent_pid, program, reach, ORIGIN_UNSEEN);

	TELL_SOURCES(begin, process, NULL);
	choose(process, NULL);
	return process;
}

static void copy_command(struct command *to, const struct command *from)
{
	to->executable = from->executable ? xstrdup(from->executable) : NULL;
	to->cwd = from->cwd ? xstrdup(from->cwd) : NULL;
	to->count = from->count;
	if (from->arguments.size)
		buffer_add(&to->arguments, from->arguments.data, from->arguments.size);
}

struct process *lifecycle_fork(struct process *parent, int32_t pid)
{
	struct process *child = add_process(pid, parent->pid, parent->program,
					    lifecycle_reach_of_children(parent), ORIGIN_FORK);

	lifecycle_describe(parent);
	copy_command(&child->command, &parent->command);
	child->is_hidden = parent->is_hidden;
	child->image_mark = parent->image_mark;
	TELL_SOURCES(begin, child, parent);
	choose(child, parent->space);
	return child;
}

struct process *lifecycle_exec(struct process *old, const char *program, enum origin origin)
{
	struct process *process;

	old->has_executed = true;
	lifecycle_end_process(old);
	process = add_process(old->pid, old->parent_pid, program, old->reach, origin);
	process->start_ticks = old->start_ticks;
	process->is_root = old->is_root || old->is_hidden;
	process->may_have_gap = old->may_have_gap;
	process->needs_check |= old->may_have_gap;
	process->command.cwd = old->command.cwd ? xstrdup(old->command.cwd) : NULL;
	TELL_SOURCES(begin, process, old);
	choose(process, NULL);
	return process;
}

struct thread *lifecycle_add_thread(struct process *process, int32_t tid, const char *name)
{
	struct thread *thread = thread_find(tid);

	/* Its id has been given out again, so we have missed its end. */
	if (thread)
		lifecycle_end_thread(thread);
	thread = thread_table_add(process, tid);
	lifecycle_rename_thread(thread, name);
	return thread;
}

void lifecycle_rename_thread(struct thread *thread, const char *name)
{
	if (strncmp(thread->name, name, sizeof(thread->name) - 1) == 0)
		return;
	strncpy(thread->name, name, sizeof(thread->name) - 1);
	output_rename(thread);
}

void lifecycle_end_thread(struct thread *thread)
{
	TELL_SOURCES(end, thread);
	output_release_rings(thread);
	thread_table_mark_ended(thread);
	has_changed = true;
}

static void finish_command(struct process *process)
{
	process->command.is_final = true;
	process_info_open(process);
}

static bool lacks_command(const struct process *process)
{
	return !process->command.is_final && process->sessions && !process->is_hidden;
}

void lifecycle_describe(struct process *process)
{
	struct command *command = &process->command;
	struct task stat = { 0 };
	char *executable;
	char *cwd;

	if (!lacks_command(process) || (proc_read_stat(process->pid, &stat) && stat.is_in_exec))
		return;
	/* If it has gone on to another program, we make do with what the records have told. */
	if (!command->executable && process->image_mark && stat.image_mark &&
	    stat.image_mark != process->image_mark)
		return finish_command(process);
	executable = proc_read_link(process->pid, "exe");
	if (!command->executable || (executable && strcmp(executable, command->executable) == 0)) {
		process->image_mark = process->image_mark ?: stat.image_mark;
		proc_read_arguments(process->pid, command);
		cwd = proc_read_link(process->pid, "cwd");
		if (cwd) {
			free(command->cwd);
			command->cwd = cwd;
		}
	}
	if (command->executable)
		free(executable);
	else
		command->executable = executable;
	finish_command(process);
}

/* The daemon translates the pids only of a container that it was asked to attach to. */
void lifecycle_note_runtime(struct process *process)
{
	const struct process *root = process;
	static uint32_t last_told;
	uint32_t inner, outer;

	for (int i = 0; root && !root->is_root; i++)
		root = i < MAX_ANCESTORS ? process_find(root->parent_pid) : NULL;
	if (!root || root == process || root->origin != ORIGIN_EXEC || !process->sessions)
		return;
	inner = task_pid_namespace(process->pid);
	if (!inner || inner == last_told)
		return;
	outer = task_pid_namespace(root->pid);
	if (!outer || inner == outer)
		return;
	last_told = inner;
	emit_notice(process, NAMESPACE_NOTICE);
}

void lifecycle_end_process(struct process *process)
{
	FOR_EACH_THREAD(thread, process)
		lifecycle_end_thread(thread);
	if (lacks_command(process))
		finish_command(process);
	process_info_flush(process);
	process_table_mark_ended(process);
	output_close(process);
	has_changed = true;
}

static void free_process(struct process *process)
{
	TELL_SOURCES(forget_process, process);
	if (process->space)
		remote_space_free(process->space);
	free(process->command.executable);
	free(process->command.cwd);
	free(process->command.arguments.data);
	free(process->choices);
	free(process);
}

static void sweep_threads(struct process *process)
{
	for (struct thread **link = &process->threads; *link;) {
		struct thread *thread = *link;

		if (!thread->has_ended) {
			thread->earlier_set = NULL;
			if (thread->set && process->sessions)
				thread->set->is_used = true;
			link = &thread->next;
			continue;
		}
		TELL_SOURCES(forget, thread);
		*link = thread->next;
		free(thread);
	}
}

void lifecycle_sweep(void)
{
	if (!has_changed)
		return;
	has_changed = false;
	for (struct process **link = &all_processes; *link;) {
		struct process *process = *link;

		sweep_threads(process);
		if (process->has_ended) {
			*link = process->next;
			free_process(process);
		} else {
			link = &process->next;
		}
	}
	FOR_EACH_PROCESS(process) {
		FOR_EACH_THREAD(thread, process) {
			if (!thread->set || thread->set->is_used)
				continue;
			thread->set = NULL;
			activity_lose_track(thread);
		}
	}
	perf_sets_close_unused();
}
