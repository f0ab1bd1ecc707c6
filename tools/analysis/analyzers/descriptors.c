#include "tools/analysis/analyzers/descriptors.h"

struct descriptor {
	struct description *description;
	bool closes_on_exec;
};

void description_unref(struct description *description)
{
	if (description && !--description->references)
		free(description);
}

struct description *descriptors_find(const struct descriptors *table, int64_t fd)
{
	const struct descriptor *descriptor = map_find(&table->open, (uint32_t)fd);

	return descriptor ? descriptor->description : NULL;
}

void descriptors_share(struct descriptors *table, int64_t fd, struct description *description,
		       bool closes_on_exec)
{
	struct descriptor *descriptor = map_get(&table->open, (uint32_t)fd);

	description->references++;
	description_unref(descriptor->description);
	*descriptor = (struct descriptor){ description, closes_on_exec };
}

struct description *descriptors_open(struct descriptors *table, int64_t fd, struct target *target,
				     bool closes_on_exec)
{
	struct description *description = xcalloc(1, sizeof(*description));

	description->target = target;
	descriptors_share(table, fd, description, closes_on_exec);
	return description;
}

void descriptors_close(struct descriptors *table, int64_t fd)
{
	struct descriptor *descriptor = map_find(&table->open, (uint32_t)fd);

	if (descriptor) {
		description_unref(descriptor->description);
		map_remove(&table->open, descriptor);
	}
}

void descriptors_close_range(struct descriptors *table, uint64_t first, uint64_t last, bool at_exec)
{
	struct map before = table->open;
	struct descriptor *descriptor;

	table->open = MAP_OF(struct descriptor);
	MAP_FOR_EACH(descriptor, &before) {
		uint64_t fd = map_key(descriptor);
		bool is_in_range = fd >= first && fd <= last;

		if (at_exec || !is_in_range)
			descriptors_share(table, fd, descriptor->description,
					  is_in_range || descriptor->closes_on_exec);
		description_unref(descriptor->description);
	}
	map_free(&before);
}

/* `from` may be NULL. */
static struct descriptors *copy_of(const struct descriptors *from, bool is_exec)
{
	struct descriptors *table = xcalloc(1, sizeof(*table));
	struct descriptor *descriptor;

	table->open = MAP_OF(struct descriptor);
	if (!from)
		return table;
	MAP_FOR_EACH(descriptor, &from->open) {
		if (!is_exec || !descriptor->closes_on_exec)
			descriptors_share(table, map_key(descriptor), descriptor->description,
					  descriptor->closes_on_exec);
	}
	return table;
}

void descriptors_save_for_child(struct descriptors *table, int64_t child_pid)
{
	struct descriptors **saved = map_get(&table->children, child_pid);

	descriptors_free(*saved);
	*saved = copy_of(table, false);
}

void descriptors_inherit(struct process *process)
{
	const struct process *source =
		process->predecessor ? process->predecessor : process->parent;
	struct descriptors *from = source ? source->slots[PROCESS_DESCRIPTORS] : NULL;
	struct descriptors **saved = from ? map_find(&from->children, process->pid) : NULL;
	struct descriptors *table = copy_of(saved ? *saved : from, !process->image->is_forked);

	table->directory = process->image->directory;
	process->slots[PROCESS_DESCRIPTORS] = table;
	if (saved) {
		descriptors_free(*saved);
		map_remove(&from->children, saved);
	}
}

void descriptors_free(struct descriptors *table)
{
	struct descriptors **saved;
	struct descriptor *descriptor;

	if (!table)
		return;
	MAP_FOR_EACH(descriptor, &table->open)
		description_unref(descriptor->description);
	MAP_FOR_EACH(saved, &table->children)
		descriptors_free(*saved);
	map_free(&table->open);
	map_free(&table->children);
	free(table);
}
