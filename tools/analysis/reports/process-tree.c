#include "tools/analysis/reports/process-tree.h"

#include <sys/wait.h>

#include "tools/text/format.h"

#define LONGEST_COMMAND 100
#define DEEPEST 256

/* In rotated chunks a child may be met before its parent. */
static const struct process *parent_of(const struct analysis *analysis,
				       const struct process *process)
{
	const struct process *parent = process->parent;

	if (!parent && !process->predecessor) {
		parent = analysis_find_process(analysis, process, process->image->parent_pid);
		parent = parent && parent->first_time == process->first_time &&
					 parent->pid < process->pid ?
				 parent :
				 NULL;
	}
	return parent;
}

/* A fork that only led to an exec is shown as part of the program that it started. */
static void plant(const struct analysis *analysis, struct member *root)
{
	for (size_t i = 0; i < analysis->processes.count; i++) {
		const struct process *process = analysis->processes.values[i];
		const struct process *parent = parent_of(analysis, process);
		struct member *before =
			process->predecessor ? member_of(process->predecessor) : NULL;

		if (parent)
			member_of(parent)->first_child = member_of(process);
		if (before && before->process->image->is_forked && !before->first_child) {
			before->is_hidden = true;
			member_of(process)->events += before->events;
			member_of(process)->begin = before->begin;
		}
	}
	for (size_t i = 0; i < analysis->processes.count; i++)
		member_of(analysis->processes.values[i])->first_child = NULL;
	for (size_t i = analysis->processes.count; i--;) {
		struct member *member = member_of(analysis->processes.values[i]);
		const struct process *parent = parent_of(analysis, member->process);
		struct member *above = parent ? member_of(parent) : root;

		if (!member->is_hidden) {
			member->next_sibling = above->first_child;
			above->first_child = member;
		}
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
				 report_keep(report, &json) };
	free(json.data);
	return arena_copy(&report->arena, &both, sizeof(both));
}

static void write_members(struct report *report, struct table *table, const struct member *member,
			  size_t depth)
{
	for (; member; member = member->next_sibling) {
		const struct process *process = member->process;

		TABLE_ADD(report, table, { member->events }, { process->last_time - member->begin },
			  { process->threads.count }, { depth },
			  { .text = describe_ending(report, member) }, { .process = process },
			  { .twofold = describe_command(report, process) });
		write_members(report, table, member->first_child, depth + (depth < DEEPEST));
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
	write_members(report, table, root.first_child, 0);
	table_prune(report, table, "events", report->analysis->top);
	return table->count;
}
