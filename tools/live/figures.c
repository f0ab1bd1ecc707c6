#include "tools/live/figures.h"

#include <sys/param.h>

#include "liblttctf/shared/clock.h"
#include "tools/common/quote.h"
#include "tools/common/units.h"

#define MAX_LABEL_BYTES 200
#define MAX_NOTICES 10

/* A long one loses its middle, since a path or a C++ name may differ only at its end. */
void figures_add_label(struct buffer *out, const char *label)
{
	char *text = quote_for_terminal(label ?: "");
	size_t length = strlen(text);
	size_t head = (MAX_LABEL_BYTES - strlen("...")) / 2;
	size_t tail = length - head;

	if (length > MAX_LABEL_BYTES) {
		while (!printable_length(text + head))
			head--;
		while (!printable_length(text + tail))
			tail++;
		buffer_add(out, text, head);
		buffer_add_text(out, "...");
	}
	buffer_add_text(out, length > MAX_LABEL_BYTES ? text + tail : text);
	buffer_add_byte(out, '\0');
	free(text);
}

const char *figures_label_in(const struct table *table, const union cell *cells, const char *key)
{
	int column = table_find_column(table, key);

	return table->columns[column].type == CELL_PROCESS ? cells[column].process->name :
							     cells[column].text;
}

static struct live_row *row_for(struct figures *figures, const struct view *view,
				const struct table *table, const union cell *cells)
{
	struct dictionary *rows = &figures->rows[view - views];
	struct buffer key = { 0 };
	struct live_row *row;

	FOR_EACH_LABEL(i, view)
		figures_add_label(&key, figures_label_in(table, cells, view->labels[i].column));
	if (rows->count >= figures->max_rows && !dictionary_find(rows, key.data, key.size)) {
		key.size = 0;
		FOR_EACH_LABEL(i, view)
			figures_add_label(&key, OTHER_NAME);
	}
	row = dictionary_get(rows, key.data, key.size, sizeof(*row));
	FOR_EACH_LABEL(i, view)
		row->labels[i] = i ? strchr(row->labels[i - 1], '\0') + 1 : dictionary_key(row);
	free(key.data);
	return row;
}

static uint64_t combine(const struct view_figure *figure, enum column_role role, bool is_first,
			uint64_t so_far, uint64_t more)
{
	double one = figure_value(figure->type, so_far);
	double other = figure_value(figure->type, more);

	if (role == COLUMN_MINIMUM || role == COLUMN_MAXIMUM)
		return is_first || (other < one) == (role == COLUMN_MINIMUM) ? more : so_far;
	if (figure->type == CELL_REAL)
		return real_cell(one + other).number;
	return more == UNKNOWN_FIGURE ? so_far : so_far + more;
}

static void note_reused_keys(struct figures *figures, const struct report *report)
{
	for (size_t i = 0; i < report->total_count; i++)
		figures->has_reused_keys |= strcmp(report->totals[i].key, "reused_keys") == 0 &&
					    report->totals[i].number &&
					    report->totals[i].number != UNKNOWN_FIGURE;
}

static void add_table(struct figures *figures, const struct view *view, const struct table *table,
		      bool is_closing)
{
	int histogram = view->histogram_metric ? table_find_column(table, "histogram") : -1;
	int columns[MAX_FIGURES] = { 0 };

	FOR_EACH_FIGURE(i, view)
		columns[i] = table_find_column(table, view->figures[i].key);
	for (size_t at = 0; at < table->count; at++) {
		const union cell *cells = table->rows[at];
		struct row_sums *sums;
		struct live_row *row;
		bool is_first;

		if (view->takes &&
		    !view->takes(figures_label_in(table, cells, view->labels[0].column)))
			continue;
		row = row_for(figures, view, table, cells);
		sums = is_closing ? &row->closed : &row->now;
		is_first = !sums->figures[1];
		FOR_EACH_FIGURE(i, view)
			sums->figures[i] =
				combine(&view->figures[i], table->columns[columns[i]].role,
					is_first, sums->figures[i], cells[columns[i]].number);
		if (histogram >= 0)
			histogram_merge(&sums->durations, cells[histogram].preformatted->value);
	}
}

static void add_analysis(struct figures *figures, struct analysis *analysis, bool is_closing)
{
	struct report report = { 0 };

	for (const struct view *view = views; view < views + VIEW_COUNT; view++) {
		const struct table *table;

		if (view == views || view->kind != view[-1].kind) {
			report_free(&report);
			report = report_make(view->kind, analysis);
			note_reused_keys(figures, &report);
		}
		table = report_find_table(&report, view->table);
		if (table)
			add_table(figures, view, table, is_closing);
	}
	report_free(&report);
	figures->has_sampled_heap |= analysis->facts.has_sampled_heap;
	FOR_EACH_VALUE(const void, notice, &analysis->notices) {
		const char *text = dictionary_key(notice);

		if (figures->notices.count < MAX_NOTICES)
			dictionary_intern(&figures->notices, text, strlen(text));
	}
}

static void open_set(void *context, struct feed_set *set)
{
	struct analysis *analysis = xcalloc(1, sizeof(*analysis));

	(void)context;
	analysis->selection = &set->selection;
	analysis->top = SIZE_MAX;
	analysis->ignores_leaks = true;
	for (size_t i = 0; i < VIEW_COUNT; i++)
		analysis_add(analysis, views[i].kind->analyzer);
	analysis_start_live(analysis);
	set->state = analysis;
	set->symbols = &analysis->symbols;
}

static void close_set(void *context, struct feed_set *set)
{
	struct figures *figures = context;

	if (figures->feed)
		add_analysis(figures, set->state, true);
	analysis_free(set->state);
	free(set->state);
}

static void take(void *state, struct stream_state *stream, const struct ctf_item *item)
{
	analysis_take(state, stream, item);
}

static void start_trace(void *state, const struct ctf_trace *trace)
{
	analysis_add_trace(state, trace);
}

static void end_trace(void *state, const struct ctf_trace *trace)
{
	analysis_end_trace(state, trace);
}

void figures_start(struct figures *figures, struct feed *feed, size_t max_rows)
{
	static const struct feed_listener listener = { open_set, close_set, take, start_trace,
						       end_trace };

	*figures = (struct figures){ max_rows, feed, .updated_ns = lttctf_monotonic_ns() };
	feed->listener = &listener;
	feed->context = figures;
}

static void start_interval(struct live_row *row)
{
	map_free(&row->before.durations.buckets);
	row->before = row->now;
	row->now = (struct row_sums){ 0 };
	memcpy(row->now.figures, row->closed.figures, sizeof(row->now.figures));
	histogram_merge(&row->now.durations, &row->closed.durations);
}

/* An estimate may be revised, as of the time that was not sampled. A counter must never fall. */
static void keep_sums_rising(const struct view *view, struct live_row *row)
{
	FOR_EACH_FIGURE(i, view) {
		if (!view->figures[i].is_level)
			row->now.figures[i] = MAX(row->now.figures[i], row->before.figures[i]);
	}
}

void figures_update(struct figures *figures)
{
	const struct feed *feed = figures->feed;
	uint64_t now = lttctf_monotonic_ns();

	for (size_t i = 0; i < VIEW_COUNT; i++) {
		FOR_EACH_VALUE(struct live_row, row, &figures->rows[i])
			start_interval(row);
	}
	FOR_EACH_SET(set, feed)
		add_analysis(figures, set->state, false);
	for (size_t i = 0; i < VIEW_COUNT; i++) {
		FOR_EACH_VALUE(struct live_row, row, &figures->rows[i])
			keep_sums_rising(&views[i], row);
	}
	figures->interval_ns = now - figures->updated_ns;
	figures->elapsed_ns += figures->interval_ns;
	figures->updated_ns = now;
	figures->new_events = feed->events - figures->events;
	figures->new_lost = feed->lost - figures->lost;
	figures->events = feed->events;
	figures->lost = feed->lost;
}

void figures_add_warnings(const struct figures *figures, struct pairs *warnings)
{
	const struct feed *feed = figures->feed;

	if (feed->was_restarted)
		pairs_add(warnings, "warning",
			  "a new daemon has taken over, so some events may be missing, and what "
			  "was open or held by then is unknown");
	if (feed->was_unordered)
		pairs_add(warnings, "warning",
			  "events came too fast to be put in order, so the figures of locks and of "
			  "the heap may be wrong; choose fewer with -e");
	if (figures->has_reused_keys)
		pairs_add(warnings, "warning",
			  "a request's key was used again while still open, so the times of some "
			  "requests may be wrong");
	feed_add_request_warnings(feed, warnings);
	if (feed->faults)
		pairs_adopt(warnings, "warning",
			    xformat("%s %s of the events could not be read",
				    format_count(feed->faults).text,
				    plural(feed->faults, "part", "parts")));
	FOR_EACH_VALUE(const void, notice, &figures->notices)
		pairs_add(warnings, "warning", dictionary_key(notice));
}

void figures_free(struct figures *figures)
{
	for (size_t i = 0; i < VIEW_COUNT; i++) {
		FOR_EACH_VALUE(struct live_row, row, &figures->rows[i]) {
			map_free(&row->now.durations.buckets);
			map_free(&row->before.durations.buckets);
			map_free(&row->closed.durations.buckets);
		}
		dictionary_free(&figures->rows[i]);
	}
	dictionary_free(&figures->notices);
}
