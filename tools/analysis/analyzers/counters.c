#include "tools/analysis/analyzers/counters.h"

#include <math.h>
#include <sys/param.h>

/* A counter in one process. */
struct level {
	struct counter *counter; /* NULL until a value has counted */
	double value;
	int64_t since;
	bool is_set; /* its latest value is a number, and selected but for its time */
};

double counter_value(const struct event *event)
{
	const struct ctf_value *value = &event->item->fields.items[0];

	if (value->type->kind == CTF_FLOAT)
		return ctf_value_double(value);
	return value->type->integer.is_signed ? (double)(int64_t)value->bits : (double)value->bits;
}

static struct counter *count_value(struct counters *counters, const struct process *process,
				   struct level *level)
{
	struct counter *counter = level->counter;

	if (!counter) {
		const struct label *label = (const struct label *)map_key(level);

		level->counter = counter = DICTIONARY_GET(&counters->all, struct counter,
							  KEY(label), KEY(process->name));
		if (!counter->processes)
			*counter = (struct counter){ label, process->name, .min = level->value,
						     .max = level->value, .last = level->value };
		counter->processes++;
	}
	counter->min = MIN(counter->min, level->value);
	counter->max = MAX(counter->max, level->value);
	return counter;
}

/* A value from before the range counts if it still held then. */
static void hold_until(struct counters *counters, const struct process *process,
		       struct level *level, int64_t time)
{
	int64_t since = MAX(level->since, counters->analysis->begin);
	struct counter *counter;
	uint64_t ns;

	if (!level->is_set || time <= since)
		return;
	ns = (uint64_t)time - (uint64_t)since;
	counter = count_value(counters, process, level);
	counter->area += level->value * counter_weight(ns);
	counter->held_ns += ns;
	level->since = time;
}

static bool is_selected(const struct analysis *analysis, const struct event *event)
{
	struct selection *selection = analysis->selection;

	if (event->time >= analysis->begin)
		return event->is_counted;
	return selection_class_of(selection, event->item)->is_wanted &&
	       filter_matches(&selection->filter, event->item, NULL);
}

static void on_event(void *state, const struct event *event)
{
	struct counters *counters = state;
	struct map *levels = map_get(&counters->levels, KEY(event->process));
	struct counter *counter;
	struct level *level;

	if (!levels->count)
		*levels = MAP_OF(struct level);
	level = map_get(levels, KEY(event->label));
	hold_until(counters, event->process, level, event->time);
	level->value = counter_value(event);
	level->since = event->time;
	level->is_set = isfinite(level->value) && is_selected(counters->analysis, event);
	counters->not_finite += event->is_counted && !level->is_set;
	if (!event->is_counted || !level->is_set)
		return;
	counter = count_value(counters, event->process, level);
	counter->last = level->value;
	counter->updates++;
}

static void end_process(void *state, struct process *process)
{
	struct counters *counters = state;
	struct map *levels = map_find(&counters->levels, KEY(process));
	struct level *level;

	if (!levels)
		return;
	MAP_FOR_EACH(level, levels)
		hold_until(counters, process, level, process->end_time);
	map_free(levels);
	map_remove(&counters->levels, levels);
}

void counters_advance(struct counters *counters)
{
	struct level *level;
	struct map *levels;

	FOR_EACH_VALUE(struct counter, counter, &counters->all)
		counter->current = 0;
	MAP_FOR_EACH(levels, &counters->levels) {
		MAP_FOR_EACH(level, levels) {
			hold_until(counters, (const struct process *)map_key(levels), level,
				   counters->analysis->last_time);
			if (level->is_set && level->counter)
				level->counter->current += level->value;
		}
	}
}

static int classify(const struct event_class *class)
{
	return class->span.is_counter;
}

static void start(void *state)
{
	((struct counters *)state)->levels = MAP_OF(struct map);
}

static void free_counters(void *state)
{
	struct counters *counters = state;
	struct map *levels;

	MAP_FOR_EACH(levels, &counters->levels)
		map_free(levels);
	map_free(&counters->levels);
	dictionary_free(&counters->all);
}

const struct analyzer counter_analyzer = {
	.size = sizeof(struct counters),
	.classify = classify,
	.event = on_event,
	.start = start,
	.process_end = end_process,
	.free = free_counters,
};
