#include "tools/analysis/reports/process-tree.h"

#include <sys/wait.h>

#include "tools/text/format.h"

#define LONGEST_COMMAND 100
#define DEEPEST 256

/* In rotated chunks a child may be met before its parent. */
static const struct process *parent_of(const struct analysis *analysis,
				       const struct process *process)
{
	const struct process *parent;

	if (process->parent)
		return process->parent;
	while (process->predecessor)
		process = process->predecessor;
	parent = analysis_find_process(analysis, process, process->image->parent_pid);
	while (parent && parent->first_time > process->first_time)
		parent = parent->predecessor;
	return parent && parent->first_time == process->first_time && parent->pid < process->pid ?
		       parent :
		       NULL;
}

/* The time between a fork and its exec is shown as part of the program that the exec started. */
static void absorb_forks(const struct dictionary *processes)
{
	FOR_EACH_VALUE(const struct process, process, processes) {
		const struct process *before = process->predecessor;

		if (!before || !before->image->is_forked)
			continue;
		member_of(before)->absorbed_by = member_of(process);
		member_of(process)->events += member_of(before)->events;
		member_of(process)->begin = member_of(before)->begin;
	}
}

static struct member *row_of(const struct process *process)
{
	struct member *member = member_of(process);

	return member->absorbed_by ? member->absorbed_by : member;
}

static void plant(const struct analysis *analysis, struct member *root)
{
	absorb_forks(&analysis->processes);
	for (size_t i = analysis->processes.count; i--;) {
		struct member *member = member_of(analysis->processes.values[i]);
		const struct process *parent = parent_of(analysis, member->process);

		if (member->absorbed_by)
			continue;
		member->above = parent ? row_of(parent) : root;
		member->next_sibling = member->above->first_child;
		member->above->first_child = member;
	}
}

static const char *describe_ending(struct report *report, const struct member *member)
{
	const char *name = member->status >= 0 && WIFSIGNALED(member->status) ?
				   sigabbrev_np(WTERMSIG(member->status)) :
				   NULL;

	if (member->status < 0)
		return member->process->has_execed ? "exec" : NULL;
	if (WIFEXITED(member->status))
		return report_format(report, "exit %d", WEXITSTATUS(member->status));
	return name ? report_format(report, "SIG%s", name) :
		      report_format(report, "signal %d", WTERMSIG(member->status));
}

static const struct twofold *describe_command(struct report *report, const struct process *process)
{
	const char *command = process->image->command ? process->image->command : process->name;
	int length = (int)strnlen(command, LONGEST_COMMAND);
	struct buffer json = { 0 };
	struct twofold both;

	while (length && (command[length] & 0xc0) == 0x80)
		length--;
	format_json_string(&json, command);
	both = (struct twofold){ report_format(report, "%.*s%s", length, command,
					       command[length] ? "..." : ""),
				 format_move_to(&report->arena, &json) };
	return arena_copy(&report->arena, &both, sizeof(both));
}

/* Depth first, and without recursion, since a program may fork itself any number of times over. */
static const struct member *next_member(const struct member *member, size_t *depth)
{
	if (member->first_child) {
		++*depth;
		return member->first_child;
	}
	for (; member && !member->next_sibling; member = member->above)
		--*depth;
	return member ? member->next_sibling : NULL;
}

static void write_members(struct report *report, struct table *table, const struct member *member)
{
	for (size_t depth = 0; member; member = next_member(member, &depth)) {
		const struct process *process = member->process;

		TABLE_ADD(report, table, { member->events }, { process->last_time - member->begin },
			  { process->threads.count }, { depth < DEEPEST ? depth : DEEPEST },
			  { .text = describe_ending(report, member) }, { .process = process },
			  { .twofold = describe_command(report, process) });
	}
}

size_t process_tree_write(struct report *report)
{
	static const struct column columns[] = {
		{ "events", "EVENTS", CELL_COUNT },
		{ "duration_ns", "LASTED", CELL_DURATION },
		{ "threads", "THREADS", CELL_COUNT },
		{ "depth", NULL, CELL_DEPTH },
		{ "end", "END", CELL_TEXT },
		{ "process", "PROCESS", CELL_PROCESS },
		{ "command", "COMMAND", CELL_TWOFOLD },
		{ 0 },
	};
	struct table *table = report_table(report, "processes", NULL, columns);
	struct member root = { 0 };

	plant(report->analysis, &root);
	write_members(report, table, root.first_child);
	table_prune(report, table, "events", report->analysis->top);
	return table->count;
}
