/* The page's lanes and marks. */
#include <sys/param.h>

#include "tools/analysis/analyzers/locks.h"
#include "tools/analysis/exports/excerpt.h"
#include "tools/analysis/exports/page-data.h"

#define MAX_LANES 1000
#define MAX_PERIODS 100000
/* The period of a level takes as many bytes as so many of a thread. */
#define LEVEL_COST 5
/* D3, the scripts and the last mark take the rest of 10 MB. */
#define DATA_BYTES 9200000

static const size_t set_bytes[MARK_SETS] = {
	[RARE_MARKS] = 1200000,	     [LOSS_MARKS] = 200000,  [PROGRAM_EVENT_MARKS] = 500000,
	[LIBC_EVENT_MARKS] = 500000, [STATE_MARKS] = 600000, [SAMPLE_MARKS] = 900000,
	[SPAN_MARKS] = DATA_BYTES,
};

static void add_periods(struct page *page, const struct periods *periods, bool has_levels)
{
	const struct period *period;

	json_add_number(&page->json, "step", UINT64_C(1) << periods->shift);
	json_open_array(&page->json, "periods");
	MAP_FOR_EACH(period, &periods->all) {
		json_open_array(&page->json, NULL);
		json_add_number(&page->json, NULL, map_key(period));
		if (has_levels) {
			json_add_real(&page->json, NULL, period->highest);
			json_add_real(&page->json, NULL, period->last);
		} else {
			json_add_number(&page->json, NULL, period->count);
		}
		json_close_array(&page->json);
	}
	json_close_array(&page->json);
}

static bool has_levels(const struct lane *lane)
{
	return lane->kind == LANE_HEAP || lane->kind == LANE_COUNTER;
}

static void add_lane(struct page *page, const struct lane *lane)
{
	static const char *const kinds[] = { "heap", "thread", "requests", "counter" };
	const struct analysis *analysis = &page->exporter->analysis;
	const struct process *process = lane->thread ? lane->thread->process : NULL;
	char *name = lane_name(analysis, lane);

	json_open_object(&page->json, NULL);
	page_add_text(page, "name", name);
	page_add_text(page, "process", process ? process->name : NULL);
	json_add_text(&page->json, "kind", kinds[lane->kind]);
	json_add_signed(&page->json, "pid", process ? process->pid : -1);
	json_add_signed(&page->json, "tid", process && !lane->label ? lane->thread->tid : -1);
	json_add_number(&page->json, "rows", lane->rows);
	page_add_time(page, "end", process ? process->end_time : analysis->last_time);
	if (!page->is_served && lane->of_sink)
		add_periods(page, lane->of_sink, has_levels(lane));
	json_close_object(&page->json);
	free(name);
}

/* The heap and the lanes that have a rare event come first, and then the busiest. */
static int compare_importance(const void *left, const void *right)
{
	const struct lane *one = *(struct lane *const *)left;
	const struct lane *other = *(struct lane *const *)right;

	return ctf_compare(!other->thread, !one->thread)       ?:
		       ctf_compare(other->number, one->number) ?:
		       ctf_compare(other->marks, one->marks)   ?:
		       ctf_compare(dictionary_index(one), dictionary_index(other));
}

static int compare_places(const void *left, const void *right)
{
	const struct lane *one = *(struct lane *const *)left;
	const struct lane *other = *(struct lane *const *)right;

	if (!one->thread || !other->thread)
		return ctf_compare(!other->thread, !one->thread);
	return ctf_compare(one->thread->process->index, other->thread->process->index) ?:
		       ctf_compare(!one->label, !other->label)			       ?:
		       ctf_compare(dictionary_index(one), dictionary_index(other));
}

static size_t count_lanes_that_fit(struct page *page, struct lane **lanes, size_t count)
{
	const struct kept_marks *rare = &excerpt_add(&page->exporter->analysis)->sets[RARE_MARKS];
	size_t shown = 0;

	for (size_t i = 0; i < rare->count; i++) {
		struct lane *lane = rare->items[i].mark.type.lane;

		lane->number = MAX(lane->number, rare->items[i].rank);
	}
	qsort(lanes, count, sizeof(void *), compare_importance);
	for (size_t cost = 0; shown < MIN(count, MAX_LANES) && cost < MAX_PERIODS; shown++) {
		const struct periods *periods = lanes[shown]->of_sink;

		if (periods)
			cost += periods->all.count * (has_levels(lanes[shown]) ? LEVEL_COST : 1);
	}
	return shown;
}

static void add_lanes(struct page *page, struct dictionary *all)
{
	struct lane **lanes = arena_copy(&all->arena, all->values, all->count * sizeof(void *));
	size_t shown = page->is_served ? all->count : count_lanes_that_fit(page, lanes, all->count);

	qsort(lanes, shown, sizeof(void *), compare_places);
	json_add_number(&page->json, "foldedLanes", all->count - shown);
	json_open_array(&page->json, "lanes");
	for (size_t i = 0; i < all->count; i++) {
		lanes[i]->number = i < shown ? i + 1 : 0;
		if (i < shown)
			add_lane(page, lanes[i]);
	}
	json_close_array(&page->json);
}

static void add_extras(struct page *page, const struct mark *mark, uint64_t count)
{
	const struct mark_type *type = &mark->type;

	json_open_object(&page->json, NULL);
	if (count > 1)
		json_add_number(&page->json, "count", count);
	if (mark->request)
		json_add_number(&page->json, "request", mark->request);
	if (type->lock)
		page_add_text(page, "lock", lock_name(&page->exporter->analysis, type->lock));
	if (type->is_lock_wait)
		json_add_bool(&page->json, "isWait", true);
	if (type->holder && type->holder->number) {
		json_add_number(&page->json, "holder", type->holder->number - 1);
		json_add_number(&page->json, "heldAfter", mark->held_after);
	}
	json_close_object(&page->json);
}

/* A span that began before the range has a negative time. */
void page_add_mark(struct page *page, const struct mark *mark, uint64_t count)
{
	const struct mark_type *type = &mark->type;
	int64_t start = page->exporter->analysis.first_time;

	json_open_array(&page->json, NULL);
	json_add_number(&page->json, NULL, type->kind);
	json_add_number(&page->json, NULL, type->lane->number - 1);
	json_add_number(&page->json, NULL, type->row);
	page_add_time(page, NULL, type->kind == MARK_LOSS ? MAX(start, mark->time) : mark->time);
	json_add_number(&page->json, NULL, mark->duration);
	page_add_text(page, NULL, type->name);
	page_add_text(page, NULL, mark->fields);
	json_add_number(&page->json, NULL, page_stack(page, type->stack));
	json_add_number(&page->json, NULL, page_path(page, type->path));
	if (count > 1 || mark->request || type->lock || type->holder)
		add_extras(page, mark, count);
	json_close_array(&page->json);
}

static int compare_ranks(const void *one, const void *other)
{
	return ctf_compare(((const struct kept_mark *)other)->rank,
			   ((const struct kept_mark *)one)->rank);
}

/* The highest ranks of each set go first, while there is room. */
static void add_excerpt(struct page *page, struct excerpt *excerpt)
{
	uint64_t shown[MARK_SETS] = { 0 };

	json_open_array(&page->json, "marks");
	for (size_t set = 0; set < MARK_SETS; set++) {
		struct kept_marks *marks = &excerpt->sets[set];
		size_t limit = MIN(page_size(page) + set_bytes[set], DATA_BYTES);

		if (marks->count)
			qsort(marks->items, marks->count, sizeof(*marks->items), compare_ranks);
		for (size_t i = 0; i < marks->count; i++) {
			struct kept_mark *kept = &marks->items[i];

			if (kept->mark.type.lane->number && page_size(page) < limit) {
				page_add_mark(page, &kept->mark, 1);
				shown[kept->own_set]++;
			} else if (set == RARE_MARKS) {
				excerpt_demote(excerpt, kept);
			}
		}
	}
	json_close_array(&page->json);
	json_open_array(&page->json, "foldedMarks");
	for (size_t set = RARE_MARKS + 1; set < MARK_SETS; set++)
		json_add_number(&page->json, NULL, excerpt->sets[set].seen - shown[set]);
	json_close_array(&page->json);
}

void page_add_timeline(struct page *page)
{
	struct analysis *analysis = &page->exporter->analysis;

	json_add_number(&page->json, "offset",
			analysis->first_time ? analysis->first_time - analysis->trace_start : 0);
	json_add_number(&page->json, "duration", analysis->last_time - analysis->first_time);
	add_lanes(page, &timeline_add(analysis)->lanes);
	if (!page->is_served)
		add_excerpt(page, excerpt_add(analysis));
}
