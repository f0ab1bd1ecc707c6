#include "tools/filter/look-ahead.h"

#include "tools/ctf/read/facts.h"

/* A span that never ends lasts as long as its process is known to have run. */
static void find_process_ends(struct span_filter *spans, const struct ctf_trace_set *set,
			      const int64_t *last_times)
{
	struct ctf_facts facts = { 0 };

	ctf_facts_read(&facts, set);
	for (size_t i = 0; i < set->count; i++) {
		const struct ctf_trace *trace = set->traces[i];
		const struct ctf_process_end *end;
		int64_t *latest;

		if (!trace->metadata)
			continue;
		end = ctf_facts_end_of(&facts, trace, -1);
		latest = map_get(&spans->image_ends, image_number(trace));
		*latest = last_times[i] > *latest ? last_times[i] : *latest;
		*latest = end && end->time > *latest ? end->time : *latest;
	}
	ctf_facts_free(&facts);
}

static void mark_spans(struct selection *selection, const struct ctf_trace_set *set)
{
	int64_t *last_times = xcalloc(set->count, sizeof(*last_times));
	struct span_filter *spans = &selection->spans;
	const struct ctf_item *item;
	struct ctf_merge merge;

	spans->is_marking = true;
	spans->marks_overlaps = selection->finds_overlaps;
	ctf_merge_start(&merge, set, CTF_ALL_TIME);
	while ((item = ctf_merge_next(&merge)) &&
	       (item->time <= spans->range.end || spans->awaited)) {
		if (item->kind == CTF_ITEM_EVENT) {
			last_times[item->trace->index] = item->time;
			span_filter_add(spans, selection_class_of(selection, item), item);
		} else {
			span_abandon_at_gap(&spans->pairer, item);
		}
	}
	find_process_ends(spans, set, last_times);
	span_pairer_free(&spans->pairer);
	class_cache_free(&selection->classes);
	ctf_merge_free(&merge);
	free(last_times);
}

struct ctf_range selection_look_ahead(struct selection *selection, const struct ctf_trace_set *set,
				      struct ctf_range range)
{
	struct wanted_spans wanted = selection_wanted_spans(selection, set);
	bool has_range = range.begin != INT64_MIN || range.end != INT64_MAX;

	span_filter_start(&selection->spans, &selection->filter, wanted.are_filtered_at_end, range);
	if (wanted.are_filtered_at_end || (wanted.have_ids && selection->finds_overlaps) ||
	    (wanted.exist && has_range))
		mark_spans(selection, set);
	selection->takes_all = !has_range && !selection->patterns.count && !selection->filter.count;
	return selection->spans.extent;
}
