/* The page's lanes, marks and memory curve. */
#include "tools/analysis/exports/page-data.h"
#include "tools/analysis/exports/timeline.h"

#define MAX_THREAD_ROWS 1000
#define MAX_PERIODS 120000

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
		if (is_level) {
			json_add_real(&page->json, NULL, period->highest);
			json_add_real(&page->json, NULL, period->last);
		} else {
			json_add_number(&page->json, NULL, period->count);
		}
		json_close_array(&page->json);
	}
	json_close_array(&page->json);
	json_close_object(&page->json);
}

static int compare_events(const void *left, const void *right)
{
	const struct thread_row *one = *(struct thread_row *const *)left;
	const struct thread_row *other = *(struct thread_row *const *)right;

	if (one->events != other->events)
		return one->events > other->events ? -1 : 1;
	return dictionary_index(one) < dictionary_index(other) ? -1 : 1;
}

static int compare_processes(const void *left, const void *right)
{
	const struct thread_row *one = *(struct thread_row *const *)left;
	const struct thread_row *other = *(struct thread_row *const *)right;

	if (one->thread->process != other->thread->process)
		return one->thread->process->index < other->thread->process->index ? -1 : 1;
	if (!one->label != !other->label)
		return one->label ? -1 : 1;
	return dictionary_index(one) < dictionary_index(other) ? -1 : 1;
}

static void add_thread_row(struct page *page, const struct thread_row *row, int64_t start)
{
	const struct process *process = row->thread->process;
	char *name =
		row->label ? xformat("%s [%jd]", row->label->text, (intmax_t)process->pid) : NULL;

	json_open_object(&page->json, NULL);
	page_add_cell(page, "name", name ? CELL_TEXT : CELL_THREAD,
		      name ? (union cell){ .text = name } : (union cell){ .thread = row->thread });
	json_add_text(&page->json, "kind",
		      row->is_counter ? "counter" :
		      name	      ? "requests" :
					"thread");
	json_add_signed(&page->json, "end",
			(int64_t)((uint64_t)process->end_time - (uint64_t)start));
	add_series(page, "activity", &row->activity, row->is_counter);
	json_close_object(&page->json);
	free(name);
}

/* The busiest that fit, each beside the others of its process. */
static void add_thread_rows(struct page *page, struct timeline *timeline)
{
	size_t count = timeline->thread_rows.count;
	struct thread_row **thread_rows = arena_copy(
		&timeline->thread_rows.arena, timeline->thread_rows.values, count * sizeof(void *));
	size_t shown = 0;

	qsort(thread_rows, count, sizeof(void *), compare_events);
	for (size_t periods = 0; shown < count && shown < MAX_THREAD_ROWS && periods < MAX_PERIODS;
	     shown++)
		periods += thread_rows[shown]->activity.periods.count;
	qsort(thread_rows, shown, sizeof(void *), compare_processes);
	json_add_number(&page->json, "foldedLanes", count - shown);
	json_open_array(&page->json, "lanes");
	for (size_t i = 0; i < shown; i++) {
		thread_rows[i]->number = i + 1;
		add_thread_row(page, thread_rows[i], timeline->analysis->first_time);
	}
	json_close_array(&page->json);
}

/* A span that began before the range has a negative time. */
static void add_marker(struct page *page, const struct marker *marker, int64_t start)
{
	int64_t time = marker->kind == MARKER_LOSS && marker->time < start ? start : marker->time;

	json_open_array(&page->json, NULL);
	json_add_number(&page->json, NULL, marker->kind);
	json_add_number(&page->json, NULL, marker->row->number - 1);
	json_add_number(&page->json, NULL, marker->depth);
	json_add_signed(&page->json, NULL, (int64_t)((uint64_t)time - (uint64_t)start));
	json_add_number(&page->json, NULL, marker->duration);
	page_add_text(page, NULL, marker->name);
	page_add_text(page, NULL, marker->fields);
	if (marker->request)
		json_add_number(&page->json, NULL, marker->request);
	json_close_array(&page->json);
}

static int compare_ranks(const void *one, const void *other)
{
	return ctf_compare(((const struct marker *)other)->rank,
			   ((const struct marker *)one)->rank);
}

/* The highest ranks go first, while there is room for their texts. */
static void add_markers(struct page *page, struct timeline *timeline)
{
	uint64_t shown[MARKER_SETS] = { 0 };

	json_open_array(&page->json, "marks");
	for (size_t set = 0; set < MARKER_SETS; set++) {
		struct markers *markers = &timeline->markers[set];

		if (markers->count)
			qsort(markers->items, markers->count, sizeof(*markers->items),
			      compare_ranks);
		for (size_t i = 0; i < markers->count; i++) {
			shown[set] += markers->items[i].row->number != 0;
			if (markers->items[i].row->number)
				add_marker(page, &markers->items[i],
					   timeline->analysis->first_time);
		}
	}
	json_close_array(&page->json);
	json_open_array(&page->json, "foldedMarks");
	for (size_t set = 0; set < MARKER_SETS; set++)
		json_add_number(&page->json, NULL, timeline->markers[set].candidates - shown[set]);
	json_close_array(&page->json);
}

void page_add_timeline(struct page *page)
{
	struct analysis *analysis = &page->exporter->analysis;
	struct timeline *timeline = timeline_add(analysis);

	json_add_number(&page->json, "offset",
			analysis->first_time ? analysis->first_time - analysis->trace_start : 0);
	json_add_number(&page->json, "duration", analysis->last_time - analysis->first_time);
	add_series(page, "memory", &timeline->memory, true);
	add_thread_rows(page, timeline);
	add_markers(page, timeline);
}
