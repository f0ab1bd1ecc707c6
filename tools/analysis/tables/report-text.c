#include "tools/analysis/tables/report.h"

#include <math.h>

#include "tools/common/units.h"
#include "tools/symbols/stack-text.h"
#include "tools/text/format.h"

/* A double holds every whole number up to this. */
#define LARGEST_EXACT 0x1p53

#define GAP 2
#define MAX_INDENT 40
/* A stack that would have less room than this starts on a line of its own. */
#define MIN_STACK_WIDTH 40
#define OWN_LINE_INDENT 12

static void add_process_or_thread(struct buffer *out, const struct analysis *analysis,
				  const struct process *process, const char *name, int64_t tid)
{
	if (analysis->has_several_hosts) {
		format_printable(out, process->host);
		buffer_add_byte(out, ':');
	}
	if (process->title && (tid < 0 || tid == process->pid))
		name = process->title;
	format_printable(out, name);
	buffer_add_byte(out, '[');
	if (process->pid >= 0)
		format_signed(out, process->pid);
	if (tid >= 0 && tid != process->pid) {
		buffer_add_byte(out, '/');
		format_signed(out, tid);
	}
	buffer_add_byte(out, ']');
}

static void add_stack(struct buffer *out, const struct stack *stack, size_t frames)
{
	char *text = stack_to_text(stack, frames);

	format_printable(out, text);
	free(text);
}

static void add_real(struct buffer *out, double real)
{
	double size = fabs(real);
	struct number_text text;

	if (size <= LARGEST_EXACT && (size >= 1000 || size == (double)(uint64_t)size))
		text = format_count((uint64_t)(size + 0.5));
	else
		snprintf(text.text, sizeof(text.text), "%.4g", size);
	buffer_add_text(out, real < 0 ? "-" : "");
	buffer_add_text(out, text.text);
}

void cell_add_text(struct buffer *out, const struct analysis *analysis, enum cell_type type,
		   union cell cell, size_t frames)
{
	int64_t trace_start = analysis->trace_start;

	if (type >= CELL_TEXT ? !cell.text : type < CELL_TIME && cell.number == UNKNOWN_FIGURE) {
		buffer_add_byte(out, '-');
		return;
	}
	switch (type) {
	case CELL_COUNT:
	case CELL_DEPTH:
		return buffer_add_text(out, format_count(cell.number).text);
	case CELL_BYTES:
		return buffer_add_text(out, format_size(cell.number).text);
	case CELL_DURATION:
		return format_duration(out, cell.number);
	case CELL_REAL:
	case CELL_SIGNED_REAL:
		buffer_add_text(out, type == CELL_SIGNED_REAL && cell.real > 0 ? "+" : "");
		return add_real(out, cell.real);
	case CELL_SIGNED_COUNT:
	case CELL_SIGNED_BYTES:
	case CELL_SIGNED_DURATION:
		buffer_add_text(out, cell.change < 0 ? "-" : cell.change ? "+" : "");
		return cell_add_text(out, analysis, type - CELL_SIGNED_COUNT,
				     (union cell){ .change = llabs(cell.change) }, 0);
	case CELL_TIME:
		buffer_add_byte(out, '+');
		return format_duration(
			out, (int64_t)cell.number > trace_start ? cell.number - trace_start : 0);
	case CELL_FLAG:
		return buffer_add_text(out, cell.number ? "yes" : "no");
	case CELL_TEXT:
		return format_printable(out, cell.text);
	case CELL_STACK:
		return add_stack(out, cell.stack, frames);
	case CELL_PROCESS:
		return add_process_or_thread(out, analysis, cell.process, cell.process->name, -1);
	case CELL_THREAD:
		return add_process_or_thread(out, analysis, cell.thread->process, cell.thread->name,
					     cell.thread->tid);
	case CELL_PREFORMATTED:
		return format_printable(out, cell.preformatted->text);
	case CELL_JSON:
		return;
	}
}

static size_t display_width(const char *text, size_t length)
{
	size_t count = 0;

	for (size_t i = 0; i < length; i++)
		count += (text[i] & 0xc0) != 0x80;
	return count;
}

static void add_spaces(struct buffer *out, size_t count)
{
	memset(buffer_reserve(out, count), ' ', count);
	out->size += count;
}

/* Lines break before a `<`. The first goes on at `column`, and the others start at `indent`. */
static void add_frames(struct buffer *out, const char *stack, size_t column, size_t indent,
		       size_t width)
{
	for (bool is_first = true; *stack; is_first = false) {
		const char *next = strstr(stack + 1, STACK_SEPARATOR);
		size_t length = next ? (size_t)(next - stack) : strlen(stack);

		if (!is_first && column + length > width) {
			buffer_add_byte(out, '\n');
			add_spaces(out, column = indent + 1);
		}
		buffer_add(out, stack, length);
		column += length;
		stack += length;
	}
}

static void add_wrapped(struct buffer *out, const char *stack, size_t indent, size_t width)
{
	if (indent + MIN_STACK_WIDTH > width && indent + strlen(stack) > width) {
		while (out->size && out->data[out->size - 1] == ' ')
			out->size--;
		buffer_add_byte(out, '\n');
		add_spaces(out, indent = OWN_LINE_INDENT);
	}
	add_frames(out, stack, indent, indent, width);
}

/* The texts of a table's visible cells, under a row of titles. */
struct layout {
	const struct table *table;
	const char **texts;
	size_t *widths;
	size_t last_column;
	struct arena arena;
};

static void lay_out(struct layout *layout, const struct report *report, size_t frames)
{
	const struct table *table = layout->table;
	int depth = table_find_column(table, "depth");
	struct buffer text = { 0 };

	layout->texts =
		arena_alloc(&layout->arena, (table->shown + 1) * table->width * sizeof(char *));
	layout->widths = arena_alloc(&layout->arena, table->width * sizeof(size_t));
	for (size_t i = 0; i < table->width; i++) {
		layout->texts[i] = table_shows_column(table, i) ? table->columns[i].title : NULL;
		layout->last_column = layout->texts[i] ? i : layout->last_column;
	}
	for (size_t at = 0; at < (table->shown + 1) * table->width; at++) {
		size_t i = at % table->width;
		const union cell *row =
			at < table->width ? NULL : table->rows[at / table->width - 1];

		if (!layout->texts[i])
			continue;
		text.size = 0;
		if (row && depth >= 0 && i == layout->last_column)
			add_spaces(&text,
				   GAP * (row[depth].number < MAX_INDENT ? row[depth].number :
									   MAX_INDENT));
		if (row)
			cell_add_text(&text, report->analysis, table->columns[i].type, row[i],
				      frames);
		else
			format_printable(&text, table->columns[i].title);
		layout->texts[at] = arena_text(&layout->arena, text.data, text.size);
		if (display_width(text.data, text.size) > layout->widths[i])
			layout->widths[i] = display_width(text.data, text.size);
	}
	free(text.data);
}

static void add_row(struct buffer *out, const struct layout *layout, const char **texts,
		    size_t width)
{
	size_t indent = 0;

	for (size_t i = 0; i <= layout->last_column; i++) {
		enum cell_type type = layout->table->columns[i].type;
		size_t padding;

		if (!texts[i])
			continue;
		padding = layout->widths[i] - display_width(texts[i], strlen(texts[i]));
		add_spaces(out, type <= CELL_TIME ? padding : 0);
		if (type == CELL_STACK && i == layout->last_column && texts != layout->texts)
			add_wrapped(out, texts[i], indent, width);
		else
			buffer_add_text(out, texts[i]);
		if (i < layout->last_column)
			add_spaces(out, GAP + (type <= CELL_TIME ? 0 : padding));
		indent += layout->widths[i] + GAP;
	}
	buffer_add_byte(out, '\n');
}

enum { PROSE_TIME, PROSE_SHARE, PROSE_TEXT, PROSE_STACK };

static void add_sentence(struct buffer *out, const union cell *row, bool has_times, size_t frames,
			 size_t width)
{
	char *times = has_times ?
			      xformat("%9s %4s  ", row[PROSE_TIME].text, row[PROSE_SHARE].text) :
			      xstrdup("  ");
	size_t indent = strlen(times) + strspn(row[PROSE_TEXT].text, " ") + GAP;
	struct buffer stack = { 0 };
	size_t start = out->size;

	buffer_add_text(out, times);
	format_printable(out, row[PROSE_TEXT].text);
	if (row[PROSE_STACK].stack) {
		buffer_add_byte(out, ' ');
		add_stack(&stack, row[PROSE_STACK].stack, frames);
		buffer_add_byte(&stack, '\0');
		add_frames(out, stack.data, display_width(out->data + start, out->size - start),
			   indent, width);
	}
	buffer_add_byte(out, '\n');
	free(stack.data);
	free(times);
}

/* A paragraph with no title goes on from the headline. */
static void add_prose(struct buffer *out, const struct table *table, size_t frames, size_t width)
{
	if (table->title) {
		buffer_add_byte(out, '\n');
		format_printable(out, table->title);
		buffer_add_byte(out, '\n');
	}
	for (size_t row = 0; row < table->shown; row++)
		add_sentence(out, table->rows[row], *table->rows[0][PROSE_TIME].text, frames,
			     width);
}

static void add_table(struct buffer *out, const struct report *report, const struct table *table,
		      size_t frames, size_t width)
{
	struct layout layout = { .table = table };

	lay_out(&layout, report, frames);
	buffer_add_byte(out, '\n');
	if (table->title) {
		format_printable(out, table->title);
		buffer_add_byte(out, '\n');
	}
	for (size_t row = 0; row <= table->shown; row++)
		add_row(out, &layout, &layout.texts[row * table->width], width);
	if (table->shown < table->count) {
		buffer_add_text(out, "... and ");
		buffer_add_text(out, format_count(table->count - table->shown).text);
		buffer_add_text(out, table->shown + table->unchanged == table->count ?
					     " unchanged" :
					     " more");
		buffer_add_text(out, "; --top 0 shows all\n");
	}
	arena_free(&layout.arena);
}

static void add_line(struct buffer *out, const char *start, const char *text)
{
	buffer_add_text(out, start);
	format_printable(out, text);
	buffer_add_byte(out, '\n');
}

void report_add_text(struct buffer *out, const struct report *report, struct caveats *caveats,
		     size_t frames, size_t width)
{
	struct buffer tables = { 0 };
	struct buffer prose = { 0 };

	for (const struct table *table = report->tables; table; table = table->next) {
		if (table->is_json_only)
			continue;
		if (table->is_prose)
			add_prose(&prose, table, frames, width);
		else if (table->count)
			add_table(&tables, report, table, frames, width);
	}
	caveats_gather_for(caveats, report);
	/* Prose is an answer that is read from the top. A table needs its warnings beforehand. */
	if (prose.data) {
		add_line(out, "", report->headline);
		buffer_add(out, prose.data, prose.size);
		buffer_add_text(out, caveats->count || report->note_count ? "\n" : "");
	}
	for (size_t i = 0; i < caveats->count; i++)
		add_line(out, "Warning: ", caveats->warnings[i]);
	if (!prose.data)
		add_line(out, "", report->headline);
	for (size_t i = 0; i < report->note_count; i++)
		add_line(out, "", report->notes[i]);
	if (tables.data)
		buffer_add(out, tables.data, tables.size);
	free(tables.data);
	free(prose.data);
}
