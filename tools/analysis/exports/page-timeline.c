/* The page's lanes, marks and memory curve. */
#include "tools/analysis/exports/page-data.h"
#include "tools/analysis/exports/timeline.h"

#define MOST_LANES 1000
#define MOST_PERIODS 120000

static void add_series(struct page *page, const char *key, const struct series *series,
		       bool is_level)
{
	const struct period *period;

	json_open_object(&page->json, key);
	json_add_number(&page->json, "step", UINT64_C(1) << series->shift);
	json_open_array(&page->json, "periods");
	MAP_FOR_EACH(period, &series->periods) {
		json_open_array(&page->json, NULL);
		json_add_number(&page->json, NULL, map_key(period));
		json_add_number(&page->json, NULL, is_level ? period->highest : period->count);
		if (is_level)
			json_add_number(&page->json, NULL, period->last);
		json_close_array(&page->json);
	}
	json_close_array(&page->json);
	json_close_object(&page->json);
}

static int compare_events(const void *left, const void *right)
{
	const struct lane *one = *(struct lane *const *)left;
	const struct lane *other = *(struct lane *const *)right;

	if (one->events != other->events)
		return one->events > other->events ? -1 : 1;
	return dictionary_index(one) < dictionary_index(other) ? -1 : 1;
}

static int compare_processes(const void *left, const void *right)
{
	const struct lane *one = *(struct lane *const *)left;
	const struct lane *other = *(struct lane *const *)right;

	if (one->thread->process != other->thread->process)
		return one->thread->process->index < other->thread->process->index ? -1 : 1;
	return dictionary_index(one) < dictionary_index(other) ? -1 : 1;
}

/* The busiest that fit, each beside the others of its process. */
static void add_lanes(struct page *page, struct timeline *timeline)
{
	size_t count = timeline->lanes.count;
	struct lane **lanes =
		arena_copy(&timeline->lanes.arena, timeline->lanes.values, count * sizeof(void *));
	size_t shown = 0;

	qsort(lanes, count, sizeof(void *), compare_events);
	for (size_t periods = 0; shown < count && shown < MOST_LANES && periods < MOST_PERIODS;
	     shown++)
		periods += lanes[shown]->activity.periods.count;
	qsort(lanes, shown, sizeof(void *), compare_processes);
	json_add_number(&page->json, "foldedLanes", count - shown);
	json_open_array(&page->json, "lanes");
	for (size_t i = 0; i < shown; i++) {
		lanes[i]->number = i + 1;
		json_open_object(&page->json, NULL);
		page_add_cell(page, "name", CELL_THREAD,
			      (union cell){ .thread = lanes[i]->thread });
		add_series(page, "activity", &lanes[i]->activity, false);
		json_close_object(&page->json);
	}
	json_close_array(&page->json);
}

/* A span that began before the range is cut to it. */
static void add_mark(struct page *page, const struct mark *mark, int64_t start)
{
	uint64_t before = mark->time < start ? (uint64_t)start - mark->time : 0;

	json_open_array(&page->json, NULL);
	json_add_number(&page->json, NULL, mark->kind);
	json_add_number(&page->json, NULL, mark->lane->number - 1);
	json_add_number(&page->json, NULL, mark->depth);
	json_add_number(&page->json, NULL, before ? 0 : (uint64_t)mark->time - start);
	json_add_number(&page->json, NULL, mark->duration > before ? mark->duration - before : 0);
	page_add_text(page, NULL, mark->name);
	page_add_text(page, NULL, mark->fields);
	json_close_array(&page->json);
}

static int compare_ranks(const void *one, const void *other)
{
	return ctf_compare(((const struct mark *)other)->rank, ((const struct mark *)one)->rank);
}

/* The highest ranks go first, while there is room for their texts. */
static void add_marks(struct page *page, struct timeline *timeline)
{
	uint64_t shown[MARK_SETS] = { 0 };

	json_open_array(&page->json, "marks");
	for (size_t set = 0; set < MARK_SETS; set++) {
		struct marks *marks = &timeline->marks[set];

		if (marks->count)
			qsort(marks->items, marks->count, sizeof(*marks->items), compare_ranks);
		for (size_t i = 0; i < marks->count; i++) {
			shown[set] += marks->items[i].lane->number != 0;
			if (marks->items[i].lane->number)
				add_mark(page, &marks->items[i], timeline->analysis->first_time);
		}
	}
	json_close_array(&page->json);
	json_open_array(&page->json, "foldedMarks");
	for (size_t set = 0; set < MARK_SETS; set++)
		json_add_number(&page->json, NULL, timeline->marks[set].offered - shown[set]);
	json_close_array(&page->json);
}

void page_add_timeline(struct page *page)
{
	struct analysis *analysis = &page->exporter->analysis;
	struct timeline *timeline = timeline_add(analysis);

	json_add_number(&page->json, "offset",
			analysis->event_count ? analysis->first_time - analysis->origin : 0);
	json_add_number(&page->json, "duration", analysis->last_time - analysis->first_time);
	add_series(page, "memory", &timeline->memory, true);
	add_lanes(page, timeline);
	add_marks(page, timeline);
}
