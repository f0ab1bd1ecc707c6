#include "tools/analysis/reports/process-tree.h"

#include <sys/wait.h>

#include "tools/text/format.h"

#define MAX_COMMAND_LENGTH 100
#define MAX_DEPTH 256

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
static void merge_forks(const struct dictionary *processes)
{
	FOR_EACH_VALUE(const struct process, process, processes) {
		const struct process *before = process->predecessor;

		if (!before || !before->image->is_forked)
			continue;
		node_of(before)->merged_into = node_of(process);
		node_of(process)->events += node_of(before)->events;
		node_of(process)->begin = node_of(before)->begin;
	}
}

static struct process_node *row_of(const struct process *process)
{
	struct process_node *node = node_of(process);

	return node->merged_into ? node->merged_into : node;
}

static void build_tree(const struct analysis *analysis, struct process_node *root)
{
	merge_forks(&analysis->processes);
	for (size_t i = analysis->processes.count; i--;) {
		struct process_node *node = node_of(analysis->processes.values[i]);
		const struct process *parent = parent_of(analysis, node->process);

		if (node->merged_into)
			continue;
		node->parent = parent ? row_of(parent) : root;
		node->next_sibling = node->parent->first_child;
		node->parent->first_child = node;
	}
}

const char *process_signal_name(struct report *report, int number)
{
	const char *name = sigabbrev_np(number);

	return name ? report_format(report, "SIG%s", name) :
		      report_format(report, "signal %d", number);
}

/* The daemon knows better than the events, since a process may crash after it has called exit. */
static const char *describe_exit(struct report *report, const struct process_node *node)
{
	const struct ctf_process_end *end = node->process->end;
	int status = node->status;

	if (end && end->state >= CTF_EXITED && !node->process->has_execed &&
	    (end->time ?: node->process->last_time) <= report->analysis->end)
		status = end->state == CTF_EXITED ? W_EXITCODE(end->number, 0) : end->number;
	if (status < 0)
		return node->process->has_execed ? "exec" : NULL;
	if (WIFEXITED(status))
		return report_format(report, "exit %d", WEXITSTATUS(status));
	return process_signal_name(report, WTERMSIG(status));
}

static const struct preformatted *describe_command(struct report *report,
						   const struct process *process)
{
	const char *command = process->image->command ? process->image->command : process->name;
	int length = (int)strnlen(command, MAX_COMMAND_LENGTH);
	struct buffer json = { 0 };
	struct preformatted both;

	while (length && (command[length] & 0xc0) == 0x80)
		length--;
	format_json_string(&json, command);
	both = (struct preformatted){ report_format(report, "%.*s%s", length, command,
						    command[length] ? "..." : ""),
				      .json = format_move_to(&report->arena, &json) };
	return arena_copy(&report->arena, &both, sizeof(both));
}

/* Depth first, and without recursion, since a program may fork itself any number of times over. */
static const struct process_node *next_node(const struct process_node *node, size_t *depth)
{
	if (node->first_child) {
		++*depth;
		return node->first_child;
	}
	for (; node && !node->next_sibling; node = node->parent)
		--*depth;
	return node ? node->next_sibling : NULL;
}

static void write_nodes(struct report *report, struct table *table, const struct process_node *node)
{
	for (size_t depth = 0; node; node = next_node(node, &depth)) {
		const struct process *process = node->process;

		TABLE_ADD(report, table, { node->events }, { process->end_time - node->begin },
			  { process->threads.count }, { depth < MAX_DEPTH ? depth : MAX_DEPTH },
			  { .text = describe_exit(report, node) }, { .process = process },
			  { .preformatted = describe_command(report, process) });
	}
}

size_t process_tree_write(struct report *report)
{
	static const struct column columns[] = {
		{ "events", "EVENTS", .type = CELL_COUNT },
		{ "duration_ns", "LASTED", .type = CELL_DURATION },
		{ "threads", "THREADS", .type = CELL_COUNT },
		{ "depth", NULL, .type = CELL_DEPTH },
		{ "end", "END", .type = CELL_TEXT },
		{ "process", "PROCESS", CELL_PROCESS, .role = COLUMN_KEY },
		{ "command", "COMMAND", .type = CELL_PREFORMATTED },
		{ 0 },
	};
	struct table *table = report_table(report, "processes", NULL, columns);
	struct process_node root = { 0 };

	build_tree(report->analysis, &root);
	write_nodes(report, table, root.first_child);
	table_prune(report, table, "events", report->analysis->top);
	return table->count;
}
