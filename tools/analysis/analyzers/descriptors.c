#include "tools/analysis/analyzers/descriptors.h"

enum descriptor_source descriptors_source(const struct descriptors *table, struct fd_slot slot)
{
	if (slot.era < table->assumed_before)
		return FROM_ASSUMPTION;
	return slot.era < table->exec_era ? FROM_BEFORE_EXEC : FROM_OWN_CALLS;
}

struct description *descriptors_open(struct descriptors *table, int64_t fd, struct target *target,
				     enum description_kind kind, bool closes_on_exec)
{
	struct description *description = xcalloc(1, sizeof(*description));

	description->target = target;
	description->kind = kind;
	fd_table_set(&table->open, (uint32_t)fd, description, closes_on_exec);
	return description;
}

/* `from` may be NULL. */
static struct descriptors *copy_of(const struct descriptors *from, bool is_exact)
{
	struct descriptors *table = xcalloc(1, sizeof(*table));

	if (!from)
		return table;
	table->open = fd_table_copy(&from->open);
	table->assumed_before = is_exact ? from->assumed_before : ++table->open.era;
	table->exec_era = from->exec_era;
	return table;
}

void descriptors_save_for_child(struct descriptors *table, int64_t child_pid, bool is_exact)
{
	struct descriptors **saved = map_get(&table->children, child_pid);

	descriptors_free(*saved);
	*saved = copy_of(table, is_exact);
}

/* Without the fork's event, the parent may have changed its descriptors before the child's first.
 */
void descriptors_inherit(struct process *process)
{
	const struct process *source =
		process->predecessor ? process->predecessor : process->parent;
	struct descriptors *from = source ? source->slots[PROCESS_DESCRIPTORS] : NULL;
	struct descriptors **saved = from ? map_find(&from->children, process->pid) : NULL;
	bool is_forked = process->image->is_forked;
	struct descriptors *table =
		copy_of(saved ? *saved : from,
			process->predecessor || (is_forked && (saved || (from && from->vforks))));

	if (!is_forked) {
		table->open.execs++;
		table->exec_era = ++table->open.era;
	}
	table->directory = process->image->directory;
	process->slots[PROCESS_DESCRIPTORS] = table;
	if (saved) {
		descriptors_free(*saved);
		map_remove(&from->children, saved);
	}
	if (from && process->predecessor) {
		table->has_sent_requests = from->has_sent_requests;
		table->children = from->children;
		from->children = (struct map){ 0 };
		fd_table_free(&from->open);
	}
}

void descriptors_forget_children(struct descriptors *table)
{
	struct descriptors **saved;

	MAP_FOR_EACH(saved, &table->children)
		descriptors_free(*saved);
	map_free(&table->children);
}

void descriptors_free(struct descriptors *table)
{
	if (!table)
		return;
	descriptors_forget_children(table);
	fd_table_free(&table->open);
	free(table);
}
