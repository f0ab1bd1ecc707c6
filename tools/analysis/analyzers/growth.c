#include "tools/analysis/analyzers/growth.h"

#include <sys/param.h>

static struct process_growth *growth_of(struct analysis *analysis, struct process *process)
{
	struct process_growth *growth = process->slots[PROCESS_GROWTH];

	if (growth)
		return growth;
	growth = process->slots[PROCESS_GROWTH] = arena_alloc(&analysis->arena, sizeof(*growth));
	growth->process = process;
	growth->begin = MAX(analysis->begin, process->first_time);
	return growth;
}

/* Returns false for what came before the range. */
static bool add_change(const struct process_growth *growth, struct series *series,
		       const struct event *event, struct amount change)
{
	if (event->time >= growth->begin)
		series_add(series, (uint64_t)event->time - (uint64_t)growth->begin, change);
	return event->time >= growth->begin;
}

static struct holding *holding_of(struct analysis *analysis, struct process_growth *growth,
				  const struct memory_change *change)
{
	struct holding *holding = *change->slot;

	if (holding)
		return holding;
	holding = *change->slot = arena_alloc(&analysis->arena, sizeof(*holding));
	*holding = (struct holding){ change->stack, change->type, .stack_count = 1 };
	growth->holdings =
		xgrow(growth->holdings, &growth->capacity, growth->count + 1, sizeof(void *));
	growth->is_selected = true;
	return growth->holdings[growth->count++] = holding;
}

static void on_change(void *context, const struct memory_change *change)
{
	const struct event *event = change->event;
	struct process_growth *growth = growth_of(context, change->process);
	struct older_releases *older = &growth->older[change->type != MEMORY_HEAP];
	struct holding *holding;
	bool is_in_range;

	if (!change->slot) {
		map_get(&older->addresses, change->address);
		map_get(&older->stacks, KEY(event_stack(event)));
		add_change(growth, &older->series, event, (struct amount){ .blocks = 1 });
		return;
	}
	holding = holding_of(context, growth, change);
	amount_add(&holding->held, change->amount);
	is_in_range = add_change(growth, &holding->series, event, change->amount);
	if ((int64_t)change->amount.blocks < 0) {
		holding->has_freed = true;
		holding->freed_at = event_stack(event);
	}
	holding->has_grown |= is_in_range && (int64_t)change->amount.bytes > 0;
	if (older->addresses.count && map_find(&older->addresses, change->address))
		holding->in_older_places += (int64_t)change->amount.blocks;
	if (change->type == MEMORY_HEAP || change->type == MEMORY_ANONYMOUS)
		growth->traced += change->amount.bytes;
	if (is_in_range)
		growth->extent.busy_ns = (uint64_t)event->time - (uint64_t)growth->begin;
	if (is_in_range && growth->traced >= growth->peak) {
		growth->peak = growth->traced;
		growth->peak_time = event->time;
	}
}

static int classify(const struct event_class *class)
{
	return strcmp(class->group, "@resident") == 0;
}

static uint64_t size_in(const struct event *event, const char *name)
{
	const struct ctf_value *value =
		event->item->fields.type ? ctf_value_member(&event->item->fields, name) : NULL;

	return value && value->type->kind == CTF_INTEGER ? value->bits : 0;
}

static void on_resident_size(void *state, const struct event *event)
{
	struct process_growth *growth =
		growth_of(((struct growth *)state)->analysis, event->process);
	struct resident_size size = { size_in(event, "anonymous") + size_in(event, "swapped"),
				      size_in(event, "file") + size_in(event, "shared"),
				      growth->traced };

	growth->is_selected |= event->is_counted;
	if (!growth->resident_count++ ||
	    !add_change(growth, &growth->resident_series, event,
			(struct amount){ .bytes = size.own - growth->last_resident.own })) {
		growth->first_resident = size;
		growth->resident_count = 1;
	}
	growth->last_resident = size;
}

static void start(void *state)
{
	struct growth *growth = state;

	growth->mappings = analysis_add(growth->analysis, &mapping_analyzer);
	growth->mappings->watcher = growth->mappings->heaps->watcher =
		(struct memory_watcher){ on_change, growth->analysis };
}

static void free_series(struct process_growth *growth)
{
	for (size_t i = 0; i < growth->count; i++)
		series_free(&growth->holdings[i]->series);
	for (size_t i = 0; i < ARRAY_SIZE(growth->older); i++) {
		map_free(&growth->older[i].addresses);
		map_free(&growth->older[i].stacks);
		series_free(&growth->older[i].series);
	}
	series_free(&growth->resident_series);
}

static void end_process(void *state, struct process *process)
{
	struct process_growth *growth = process->slots[PROCESS_GROWTH];

	(void)state;
	if (!growth)
		return;
	growth->extent.ns =
		(uint64_t)MAX(process->end_time, growth->begin) - (uint64_t)growth->begin;
	for (size_t i = 0; i < growth->count; i++)
		growth->holdings[i]->course =
			series_course(&growth->holdings[i]->series, growth->extent);
	/* Pages can be touched with no call. */
	growth->resident = series_course(&growth->resident_series,
					 (struct extent){ growth->extent.ns, growth->extent.ns });
	growth_merge_caches(growth);
	growth_discount_replacements(growth, false);
	growth_discount_replacements(growth, true);
	free_series(growth);
}

static void free_growth(void *state)
{
	FOR_EACH_VALUE(struct process, process, &((struct growth *)state)->analysis->processes) {
		struct process_growth *growth = process->slots[PROCESS_GROWTH];

		if (growth) {
			free_series(growth);
			free(growth->holdings);
		}
	}
}

const struct analyzer growth_analyzer = {
	.size = sizeof(struct growth),
	.classify = classify,
	.event = on_resident_size,
	.start = start,
	.process_end = end_process,
	.free = free_growth,
};
