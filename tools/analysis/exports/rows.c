/* jsonl and csv: a row for each event and each loss, with the same columns. */
#include "tools/analysis/exports/export.h"
#include "tools/analysis/pass/fields.h"
#include "tools/common/quote.h"
#include "tools/symbols/stack-text.h"
#include "tools/text/json.h"

enum { TIME, HOST, PID, PROCESS, TID, THREAD, NAME, DURATION, FIELDS, STACK, COLUMNS };

static const char *const titles[COLUMNS] = {
	"time_ns", "host", "pid",	  "process", "tid",
	"thread",  "name", "duration_ns", "fields",  "stack",
};

struct rows {
	struct analysis *analysis;
	struct exporter *exporter;
	bool is_csv;
	struct ctf_text keys[COLUMNS]; /* for jsonl: the text before each value */
	struct buffer fields;
	struct map stack_texts;
};

static void start_cell(const struct rows *rows, int column)
{
	if (rows->is_csv)
		buffer_add(&rows->exporter->out, ",", column != TIME);
	else
		buffer_add_short(&rows->exporter->out, rows->keys[column].bytes,
				 rows->keys[column].length);
}

static void add_number(const struct rows *rows, int column, int64_t number)
{
	start_cell(rows, column);
	format_signed(&rows->exporter->out, number);
}

static void add_nothing(const struct rows *rows, int column)
{
	start_cell(rows, column);
	buffer_add_text(&rows->exporter->out, rows->is_csv ? "" : "null");
}

/* A spreadsheet would run text that starts like a formula. */
static void add_csv_text(struct buffer *out, const char *text)
{
	buffer_add_text(out, *text && strchr("=+-@\t\r", *text) ? "\"'" : "\"");
	for (size_t length; *text; text += length) {
		length = strcspn(text, "\"");
		length += text[length] == '"';
		buffer_add(out, text, length);
		buffer_add(out, "\"", text[length - 1] == '"');
	}
	buffer_add_byte(out, '"');
}

static bool is_plain(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
}

static void add_text(const struct rows *rows, int column, const char *text)
{
	char *safe = rows->is_csv && !is_plain(text) ? quote_for_terminal(text) : NULL;

	start_cell(rows, column);
	if (rows->is_csv)
		add_csv_text(&rows->exporter->out, safe ? safe : text);
	else
		format_json_string(&rows->exporter->out, text);
	free(safe);
}

static const char *text_of_stack(struct rows *rows, const struct stack *stack)
{
	char **text = map_get(&rows->stack_texts, KEY(stack));

	return *text ?: (*text = stack_to_text(stack, SIZE_MAX));
}

/* The fields are in rows->fields. `event` is NULL for a loss. */
static void add_row(struct rows *rows, const struct thread *thread, int64_t time, const char *name,
		    const struct event *event)
{
	const struct stack *stack = event ? event_stack(event) : NULL;
	struct buffer *out = &rows->exporter->out;

	add_number(rows, TIME, time);
	add_text(rows, HOST, thread->process->host);
	add_number(rows, PID, thread->process->pid);
	add_text(rows, PROCESS, thread->process->name);
	add_number(rows, TID, thread->tid);
	add_text(rows, THREAD, thread->name);
	add_text(rows, NAME, name);
	if (event && event_ends_span(event))
		add_number(rows, DURATION, (int64_t)span_elapsed(event->span, time));
	else
		add_nothing(rows, DURATION);
	start_cell(rows, FIELDS);
	buffer_add_byte(&rows->fields, '\0');
	(rows->is_csv ? add_csv_text : buffer_add_text)(out, rows->fields.data);
	if (stack)
		add_text(rows, STACK, text_of_stack(rows, stack));
	else
		add_nothing(rows, STACK);
	buffer_add_text(out, rows->is_csv ? "\n" : "}\n");
	rows->fields.size = 0;
	exporter_flush_if_full(rows->exporter);
}

static void on_event(void *state, const struct event *event)
{
	struct rows *rows = state;

	if (!event->is_counted)
		return;
	fields_add_json(&rows->fields, fields_of_event(event));
	if (event->label->function) {
		json_reopen(&rows->fields);
		json_add_text(&rows->fields, "symbol", event->label->text);
		json_close_object(&rows->fields);
	}
	add_row(rows, event->thread, event->time, event->class->name, event);
}

static void on_loss(void *state, struct thread *thread, const struct ctf_item *item)
{
	struct rows *rows = state;

	if (item->kind != CTF_ITEM_LOSS || item->time < rows->analysis->begin)
		return;
	json_open_object(&rows->fields, NULL);
	json_add_number(&rows->fields, "lost", item->loss.discarded);
	json_add_number(&rows->fields, "overwritten", item->loss.overwritten);
	json_add_number(&rows->fields, "packets", item->loss.packets);
	json_close_object(&rows->fields);
	add_row(rows, thread, item->time, "lttctf:loss", NULL);
}

static void free_rows(void *state)
{
	struct rows *rows = state;
	char **text;

	MAP_FOR_EACH(text, &rows->stack_texts)
		free(*text);
	free(rows->fields.data);
	map_free(&rows->stack_texts);
}

static struct rows *start(struct exporter *exporter)
{
	static const struct analyzer analyzer = {
		.size = sizeof(struct rows),
		.event = on_event,
		.loss = on_loss,
		.free = free_rows,
		.follows_spans_to_end = true,
	};
	struct rows *rows = analysis_add(&exporter->analysis, &analyzer);

	rows->exporter = exporter;
	return rows;
}

static char *start_jsonl(struct exporter *exporter)
{
	struct rows *rows = start(exporter);
	struct buffer text = { 0 };

	json_open_object(&text, NULL);
	for (int column = 0; column < COLUMNS; column++)
		rows->keys[column] = json_cut(&exporter->analysis.arena, &text, titles[column]);
	free(text.data);
	return NULL;
}

static char *start_csv(struct exporter *exporter)
{
	start(exporter)->is_csv = true;
	for (int column = 0; column < COLUMNS; column++) {
		buffer_add_text(&exporter->out, titles[column]);
		buffer_add_byte(&exporter->out, column + 1 < COLUMNS ? ',' : '\n');
	}
	return NULL;
}

const struct export_format jsonl_format = {
	.name = "jsonl",
	.extensions = ".jsonl .ndjson ",
	.start = start_jsonl,
};
const struct export_format csv_format = {
	.name = "csv",
	.extensions = ".csv ",
	.start = start_csv,
};
