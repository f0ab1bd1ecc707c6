#include "tools/analysis/tables/report.h"

#include "tools/symbols/stack-text.h"
#include "tools/text/json.h"

static void add_process_or_thread(struct buffer *out, const struct process *process,
				  const struct thread *thread)
{
	json_open_object(out, NULL);
	json_add_text(out, "host", process->host);
	json_add_signed(out, "pid", process->pid);
	if (thread)
		json_add_signed(out, "tid", thread->tid);
	json_add_text(out, "name", thread ? thread->name : process->name);
	if (process->title)
		json_add_text(out, "title", process->title);
	json_close_object(out);
}

void cell_add_json(struct buffer *out, const char *key, enum cell_type type, union cell cell)
{
	json_add_key(out, key);
	if (type == CELL_STACK)
		stack_add_json(out, cell.stack);
	else if (type == CELL_FLAG)
		json_add_bool(out, NULL, cell.number);
	else if (type < CELL_TIME && cell.number == UNKNOWN_FIGURE)
		json_add_null(out, NULL);
	else if (cell_is_real(type))
		json_add_real(out, NULL, cell.real);
	else if (type == CELL_TIME || cell_is_signed(type))
		json_add_signed(out, NULL, (int64_t)cell.number);
	else if (type < CELL_TEXT)
		json_add_number(out, NULL, cell.number);
	else if (type == CELL_TEXT || !cell.text)
		json_add_text(out, NULL, cell.text);
	else if (type == CELL_PROCESS)
		add_process_or_thread(out, cell.process, NULL);
	else if (type == CELL_THREAD)
		add_process_or_thread(out, cell.thread->process, cell.thread);
	else if (type == CELL_JSON)
		cell.writer->add(out, cell.writer->value);
	else
		buffer_add_text(out, cell.preformatted->json);
}

static void add_row(struct buffer *out, const char *key, const struct table *table, size_t row)
{
	json_add_key(out, key);
	buffer_add_byte(out, '\n');
	json_open_object(out, NULL);
	for (size_t i = 0; i < table->width; i++) {
		if (!table->columns[i].is_text_only)
			cell_add_json(out, table->columns[i].key, table->columns[i].type,
				      table->rows[row][i]);
	}
	json_close_object(out);
}

/* Each row starts a line. */
static void add_table(struct buffer *out, const struct table *table)
{
	if (table->is_one_object)
		return add_row(out, table->key, table, 0);
	json_open_array(out, table->key);
	for (size_t row = 0; row < table->shown; row++)
		add_row(out, NULL, table, row);
	json_close_array(out);
}

static void add_texts(struct buffer *out, const char *key, const char **texts, size_t count)
{
	json_open_array(out, key);
	for (size_t i = 0; i < count; i++)
		json_add_text(out, NULL, texts[i]);
	json_close_array(out);
}

static void add_totals(struct buffer *out, const struct report *report)
{
	const struct total *end = report->totals + report->total_count;

	json_open_object(out, "totals");
	for (const struct total *total = report->totals; total < end; total++)
		cell_add_json(out, total->key, total->type, (union cell){ total->number });
	if (report->baseline) {
		json_open_object(out, "change");
		for (const struct total *total = report->totals; total < end; total++)
			cell_add_json(out, total->key, signed_type(total->type),
				      figure_change(total->type, total->number, total->before));
		json_close_object(out);
		json_open_object(out, "baseline");
		for (const struct total *total = report->totals; total < end; total++)
			cell_add_json(out, total->key, total->type, (union cell){ total->before });
		json_close_object(out);
	}
	json_close_object(out);
}

void report_add_json(struct buffer *out, const struct report *report, struct caveats *caveats)
{
	const struct ctf_loss *loss = &caveats->loss;

	json_open_object(out, NULL);
	json_add_text(out, "report", report->kind);
	add_totals(out, report);
	for (const struct table *table = report->tables; table; table = table->next) {
		if (!table->is_prose && !table->is_text_only)
			add_table(out, table);
	}
	json_open_object(out, "omitted");
	for (const struct table *table = report->tables; table; table = table->next) {
		if (!table->is_prose && !table->is_text_only && !table->is_one_object)
			json_add_number(out, table->key,
					table->unlisted + table->count - table->shown);
	}
	json_close_object(out);
	add_texts(out, "notes", report->notes, report->note_count);
	caveats_gather_for(caveats, report);
	json_add_bool(out, "partial", caveats->is_partial);
	json_add_bool(out, "attached", report->is_attached);
	json_open_array(out, "not_chosen");
	for (size_t i = 0; i < report->shortfall.unchosen.count; i++)
		json_add_text(out, NULL, dictionary_key(report->shortfall.unchosen.values[i]));
	json_close_array(out);
	json_add_number(out, "lost", loss->discarded);
	json_add_number(out, "overwritten", loss->overwritten);
	add_texts(out, "warnings", caveats->warnings, caveats->count);
	buffer_add_text(out, "}\n");
}
