#include "tools/live/writers.h"

#include "liblttctf/shared/clock.h"
#include "tools/live/sheet.h"
#include "tools/text/json.h"

static void add_percentiles(struct buffer *out, const struct histogram *durations)
{
	static const struct {
		const char *key;
		unsigned int percent;
	} shown[] = { { "p50_ns", 50 }, { "p99_ns", 99 }, { "max_ns", 100 } };

	for (size_t i = 0; i < ARRAY_SIZE(shown); i++) {
		if (durations->count)
			json_add_number(out, shown[i].key,
					histogram_percentile(durations, shown[i].percent));
		else
			json_add_null(out, shown[i].key);
	}
}

static void add_row(struct buffer *out, const struct figures *figures, const struct view *view,
		    const struct live_row *row)
{
	struct histogram recent = histogram_since(&row->now.durations, &row->before.durations);
	char *rate = xformat("%.1f", figures_per_second(figures, row_change(row, 1)));

	json_open_object(out, NULL);
	FOR_EACH_LABEL(i, view)
		json_add_text(out, view->labels[i].key, row->labels[i]);
	FOR_EACH_FIGURE(i, view)
		cell_add_json(out, view->figures[i].key, view->figures[i].type,
			      (union cell){ row->now.figures[i] });
	if (view->histogram_metric)
		add_percentiles(out, &row->now.durations);
	json_add_key(out, "rate");
	buffer_add_text(out, rate);
	json_open_object(out, "change");
	FOR_EACH_FIGURE(i, view) {
		if (view->figures[i].type != CELL_REAL)
			json_add_signed(out, view->figures[i].key, row_change(row, i));
	}
	if (view->histogram_metric)
		add_percentiles(out, &recent);
	json_close_object(out);
	json_close_object(out);
	map_free(&recent.buckets);
	free(rate);
}

static void add_view(struct buffer *out, const struct figures *figures, const struct view *view)
{
	struct sheet sheet = sheet_make(
		figures, view, &(struct sheet_choice){ .shows_totals = true, .filter = "" });

	json_open_array(out, view->name);
	for (size_t i = 0; i < sheet.count; i++)
		add_row(out, figures, view, sheet.lines[i].row);
	json_close_array(out);
	free(sheet.lines);
}

void figures_add_json(struct buffer *out, const struct figures *figures, bool is_last)
{
	struct pairs warnings = { 0 };

	figures_add_warnings(figures, &warnings);
	json_open_object(out, NULL);
	json_add_number(out, "time_ns", lttctf_clock_ns(CLOCK_REALTIME));
	json_add_number(out, "interval_ns", figures->interval_ns);
	json_add_bool(out, "last", is_last);
	json_add_number(out, "events", figures->events);
	json_add_number(out, "lost", figures->lost);
	json_add_bool(out, "partial", figures->lost || warnings.count);
	json_add_bool(out, "sampled_heap", figures->has_sampled_heap);
	json_open_array(out, "warnings");
	FOR_EACH_PAIR(warning, &warnings)
		json_add_text(out, NULL, warning->value);
	json_close_array(out);
	for (size_t i = 0; i < VIEW_COUNT; i++)
		add_view(out, figures, &views[i]);
	buffer_add_text(out, "}\n");
	pairs_free(&warnings);
}
