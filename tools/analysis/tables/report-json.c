#include "tools/analysis/tables/report.h"

#include "tools/symbols/stack-text.h"
#include "tools/text/format.h"

static void add_key(struct buffer *out, const char *key)
{
	if (out->data[out->size - 1] != '{')
		buffer_add_byte(out, ',');
	format_json_string(out, key);
	buffer_add_byte(out, ':');
}

static void add_number(struct buffer *out, const char *key, uint64_t number)
{
	add_key(out, key);
	format_unsigned(out, number);
}

static void add_origin(struct buffer *out, const struct process *process,
		       const struct thread *thread)
{
	buffer_add_text(out, "{\"host\":");
	format_json_string(out, process->host);
	add_key(out, "pid");
	format_signed(out, process->pid);
	if (thread) {
		add_key(out, "tid");
		format_signed(out, thread->tid);
	}
	add_key(out, "name");
	format_json_string(out, thread ? thread->name : process->name);
	buffer_add_byte(out, '}');
}

static void add_cell(struct buffer *out, enum cell_type type, union cell cell)
{
	if (type == CELL_STACK)
		stack_add_json(out, cell.stack);
	else if (type == CELL_FLAG)
		buffer_add_text(out, cell.number ? "true" : "false");
	else if (type == CELL_MOMENT)
		format_signed(out, (int64_t)cell.number);
	else if (type < CELL_TEXT)
		format_unsigned(out, cell.number);
	else if (!cell.text)
		buffer_add_text(out, "null");
	else if (type == CELL_TEXT)
		format_json_string(out, cell.text);
	else if (type == CELL_PROCESS)
		add_origin(out, cell.process, NULL);
	else if (type == CELL_THREAD)
		add_origin(out, cell.thread->process, cell.thread);
	else
		buffer_add_text(out, cell.twofold->json);
}

static void add_table(struct buffer *out, const struct table *table)
{
	add_key(out, table->key);
	buffer_add_byte(out, '[');
	for (size_t row = 0; row < table->shown; row++) {
		buffer_add_text(out, row ? ",\n{" : "\n{");
		for (size_t i = 0; i < table->width; i++) {
			add_key(out, table->columns[i].key);
			add_cell(out, table->columns[i].type, table->rows[row][i]);
		}
		buffer_add_byte(out, '}');
	}
	buffer_add_byte(out, ']');
}

static void add_texts(struct buffer *out, const char *key, const char **texts, size_t count)
{
	add_key(out, key);
	buffer_add_byte(out, '[');
	for (size_t i = 0; i < count; i++) {
		buffer_add_text(out, i ? "," : "");
		format_json_string(out, texts[i]);
	}
	buffer_add_byte(out, ']');
}

static void add_caveats(struct buffer *out, const struct caveats *caveats)
{
	const struct ctf_loss *loss = &caveats->loss;
	bool is_partial = loss->discarded || loss->overwritten || loss->packets || caveats->faults;

	add_key(out, "partial");
	buffer_add_text(out, is_partial ? "true" : "false");
	add_number(out, "lost", loss->discarded);
	add_number(out, "overwritten", loss->overwritten);
	add_texts(out, "warnings", caveats->warnings, caveats->count);
}

void report_add_json(struct buffer *out, const struct report *report, struct caveats *caveats)
{
	buffer_add_text(out, "{\"report\":");
	format_json_string(out, report->kind);
	add_key(out, "totals");
	buffer_add_byte(out, '{');
	for (size_t i = 0; i < report->total_count; i++)
		add_number(out, report->totals[i].key, report->totals[i].number);
	buffer_add_byte(out, '}');
	for (const struct table *table = report->tables; table; table = table->next)
		add_table(out, table);
	add_key(out, "omitted");
	buffer_add_byte(out, '{');
	for (const struct table *table = report->tables; table; table = table->next)
		add_number(out, table->key, table->count - table->shown);
	buffer_add_byte(out, '}');
	add_texts(out, "notes", report->notes, report->note_count);
	caveats_gather(caveats, report->analysis);
	add_caveats(out, caveats);
	buffer_add_text(out, "}\n");
}
