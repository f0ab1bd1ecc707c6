#include "tools/live/writers.h"

#include "liblttctf/shared/clock.h"
#include "tools/text/format.h"

#define PREFIX "lttctf_"
#define FRACTION_DIGITS 9

/* In nanoseconds: 1, 2.5 and 5 times each power of ten, from a microsecond to ten seconds. */
#define DECADE(ns) UINT64_C(ns), UINT64_C(ns) * 5 / 2, UINT64_C(ns) * 5
static const uint64_t bounds[] = { DECADE(1000),       DECADE(10000),	 DECADE(100000),
				   DECADE(1000000),    DECADE(10000000), DECADE(100000000),
				   DECADE(1000000000), 10000000000 };

static void add_seconds(struct buffer *out, uint64_t ns)
{
	char fraction[FRACTION_DIGITS + 2];
	size_t length = snprintf(fraction, sizeof(fraction), ".%09u",
				 (unsigned int)(ns % LTTCTF_NS_PER_SECOND));

	while (length && strchr("0.", fraction[length - 1]))
		length--;
	format_unsigned(out, ns / LTTCTF_NS_PER_SECOND);
	buffer_add(out, fraction, length);
}

static void add_family(struct buffer *out, const char *metric, const char *type, const char *help)
{
	char *text = xformat("# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n", metric, help,
			     metric, type);

	buffer_add_text(out, text);
	free(text);
}

/* It leaves the braces open. A label is printable, so it has no newline and is valid UTF-8. */
static void add_series(struct buffer *out, const char *metric, const char *suffix,
		       const struct view *view, const struct live_row *row)
{
	buffer_add_text(out, PREFIX);
	buffer_add_text(out, metric);
	buffer_add_text(out, suffix);
	FOR_EACH_LABEL(i, view) {
		buffer_add_byte(out, i ? ',' : '{');
		buffer_add_text(out, view->labels[i].key);
		buffer_add_text(out, "=\"");
		for (const char *at = row->labels[i]; *at; at++) {
			if (*at == '"' || *at == '\\')
				buffer_add_byte(out, '\\');
			buffer_add_byte(out, *at);
		}
		buffer_add_byte(out, '"');
	}
}

static void add_value(struct buffer *out, enum cell_type type, uint64_t value)
{
	buffer_add_text(out, "} ");
	if (type == CELL_REAL)
		format_double(out, figure_value(type, value), false);
	else
		(type == CELL_DURATION ? add_seconds : format_unsigned)(out, value);
	buffer_add_byte(out, '\n');
}

static void add_histogram(struct buffer *out, const struct view *view, const struct live_row *row)
{
	const struct histogram *durations = &row->now.durations;

	for (size_t i = 0; i <= ARRAY_SIZE(bounds); i++) {
		bool is_last = i == ARRAY_SIZE(bounds);

		add_series(out, view->histogram_metric, "_bucket", view, row);
		buffer_add_text(out, is_last ? ",le=\"+Inf" : ",le=\"");
		if (!is_last)
			add_seconds(out, bounds[i]);
		buffer_add_byte(out, '"');
		add_value(out, CELL_COUNT,
			  is_last ? durations->count : histogram_count_up_to(durations, bounds[i]));
	}
	add_series(out, view->histogram_metric, "_sum", view, row);
	add_value(out, CELL_DURATION, durations->total);
	add_series(out, view->histogram_metric, "_count", view, row);
	add_value(out, CELL_COUNT, durations->count);
}

static void add_view(struct buffer *out, const struct view *view, const struct dictionary *rows)
{
	if (view->histogram_metric) {
		add_family(out, view->histogram_metric, "histogram", view->histogram_help);
		FOR_EACH_VALUE(const struct live_row, row, rows)
			add_histogram(out, view, row);
	}
	FOR_EACH_FIGURE(i, view) {
		const struct view_figure *figure = &view->figures[i];

		if (!figure->metric)
			continue;
		add_family(out, figure->metric, figure->is_level ? "gauge" : "counter",
			   figure->help);
		FOR_EACH_VALUE(const struct live_row, row, rows) {
			add_series(out, figure->metric, "", view, row);
			add_value(out, figure->type, row->now.figures[i]);
		}
	}
}

static void add_single(struct buffer *out, const char *metric, const char *type, const char *help,
		       uint64_t value)
{
	add_family(out, metric, type, help);
	buffer_add_text(out, PREFIX);
	buffer_add_text(out, metric);
	buffer_add_byte(out, ' ');
	format_unsigned(out, value);
	buffer_add_byte(out, '\n');
}

void figures_add_prometheus(struct buffer *out, const struct figures *figures)
{
	struct pairs warnings = { 0 };

	figures_add_warnings(figures, &warnings);
	add_single(out, "events_total", "counter", "Events that were taken in.", figures->events);
	add_single(out, "lost_events_total", "counter",
		   "Events that were lost, and are missing from the other figures.", figures->lost);
	add_single(out, "warnings", "gauge",
		   "Other reasons why the figures may be short, which lttctf has printed.",
		   warnings.count);
	for (size_t i = 0; i < VIEW_COUNT; i++) {
		if (figures->rows[i].count)
			add_view(out, &views[i], &figures->rows[i]);
	}
	pairs_free(&warnings);
}
