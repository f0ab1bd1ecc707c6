/* lttctf status: what a session is doing, process by process. */
#include "tools/common/message.h"
#include "tools/common/units.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/client/connection.h"
#include "tools/ctl/session/describe.h"
#include "tools/ctl/session/traceable-processes.h"
#include "tools/protocol/protocol.h"
#include "tools/text/json.h"

#define MAX_ROWS 30

/* In the order that the daemon gives them. */
enum { PID, HAS_ENDED, EVENTS, LOST, RATE, BUFFERS, PERCENT, NUMBER_COUNT };

struct row {
	uint64_t numbers[NUMBER_COUNT];
	const char *program;
};

struct rows {
	struct row *items;
	size_t count;
};

/* Sorts by losses, then running before ended, then by events. */
static int compare_rows(const void *left_row, const void *right_row)
{
	static const int keys[][2] = { { LOST, -1 }, { HAS_ENDED, 1 }, { EVENTS, -1 }, { PID, 1 } };
	const uint64_t *left = ((const struct row *)left_row)->numbers;
	const uint64_t *right = ((const struct row *)right_row)->numbers;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		int key = keys[i][0];

		if (left[key] != right[key])
			return left[key] > right[key] ? keys[i][1] : -keys[i][1];
	}
	return 0;
}

/* A program has a buffer file for each of its runtimes, and one from the probe. */
static bool add_to_earlier_row(struct rows *rows, const struct row *row)
{
	static const int sums[] = { EVENTS, LOST, RATE, BUFFERS };
	const uint64_t *numbers = row->numbers;

	for (size_t i = 0; i < rows->count; i++) {
		uint64_t *earlier = rows->items[i].numbers;

		if (earlier[PID] != numbers[PID] || earlier[HAS_ENDED] != numbers[HAS_ENDED] ||
		    (numbers[HAS_ENDED] && strcmp(rows->items[i].program, row->program) != 0))
			continue;
		for (size_t j = 0; j < ARRAY_SIZE(sums); j++)
			earlier[sums[j]] += numbers[sums[j]];
		if (numbers[PERCENT] > earlier[PERCENT])
			earlier[PERCENT] = numbers[PERCENT];
		return true;
	}
	return false;
}

static struct rows read_rows(const struct pairs *reply)
{
	struct rows rows = { .items = xcalloc(reply->count + 1, sizeof(struct row)) };

	FOR_EACH_PAIR(pair, reply) {
		char *at = pair->value;

		if (!pair_is(pair, "process"))
			continue;
		for (int i = 0; i < NUMBER_COUNT; i++)
			rows.items[rows.count].numbers[i] = strtoull(at, &at, 10);
		rows.items[rows.count].program = at + (*at == ' ');
		if (!add_to_earlier_row(&rows, &rows.items[rows.count]))
			rows.count++;
	}
	qsort(rows.items, rows.count, sizeof(struct row), compare_rows);
	return rows;
}

static void add_table(struct buffer *out, struct rows rows)
{
	if (!rows.count) {
		add_terminal_line(
			out,
			"no process is traced; link one with liblttctf, start it with `lttctf run`, or use `lttctf attach PID`");
		return;
	}
	add_terminal_line(out, "%8s %15s %13s %13s %7s  %s", "PID", "EVENTS", "A SECOND", "LOST",
			  "BUFFER", "PROGRAM");
	for (size_t i = 0; i < rows.count && i < MAX_ROWS; i++) {
		const uint64_t *numbers = rows.items[i].numbers;

		add_terminal_line(out, "%8lu %15s %13s %13s %6lu%%  %s%s",
				  (unsigned long)numbers[PID], format_count(numbers[EVENTS]).text,
				  format_count(numbers[RATE]).text,
				  format_count(numbers[LOST]).text, (unsigned long)numbers[PERCENT],
				  rows.items[i].program, numbers[HAS_ENDED] ? " (ended)" : "");
	}
	if (rows.count > MAX_ROWS)
		add_terminal_line(out, "and %s more, which --json shows",
				  format_count(rows.count - MAX_ROWS).text);
}

static void add_json_row(struct buffer *out, const struct row *row)
{
	json_open_object(out, NULL);
	json_add_number(out, "pid", row->numbers[PID]);
	json_add_text(out, "name", row->program);
	json_add_bool(out, "ended", row->numbers[HAS_ENDED]);
	json_add_number(out, "events", row->numbers[EVENTS]);
	json_add_number(out, "events_per_second", row->numbers[RATE]);
	json_add_number(out, "lost", row->numbers[LOST]);
	json_add_number(out, "buffers", row->numbers[BUFFERS]);
	json_add_number(out, "buffer_percent", row->numbers[PERCENT]);
	json_close_object(out);
}

static void add_json(struct buffer *out, const struct pairs *reply, struct rows rows)
{
	json_open_object(out, NULL);
	describe_as_json(out, reply);
	json_add_number(out, "daemon_pid", pairs_number(reply, "daemon"));
	json_open_array(out, "processes");
	for (size_t i = 0; i < rows.count; i++)
		add_json_row(out, &rows.items[i]);
	json_close_array(out);
	describe_warnings_as_json(out, reply);
	json_close_object(out);
	buffer_add_byte(out, '\n');
}

static int show(const struct pairs *reply, bool wants_json)
{
	struct rows rows = read_rows(reply);
	struct buffer out = { 0 };

	if (wants_json) {
		add_json(&out, reply, rows);
	} else {
		describe_as_text(&out, reply);
		add_table(&out, rows);
	}
	free(rows.items);
	return print_and_free(&out);
}

static int show_status(const char *name, bool wants_json)
{
	struct connection connection = CONNECTION(DAEMON_IF_SESSIONS);
	struct pairs reply = { 0 };
	bool is_answered = connection_ask(&connection, request_for("status", name), &reply);
	struct traceable_processes processes = traceable_processes_find();
	int result = EXIT_FAILURE;

	connection_close(&connection, false);
	traceable_processes_warn(&processes, &reply);
	if (is_answered)
		result = show(&reply, wants_json) ?: reply_status(&reply);
	else if (connection.found_no_daemon)
		say(NO_SESSION_MESSAGE);
	pairs_free(&reply);
	free(processes.items);
	return result;
}

static int status(const struct arguments *arguments)
{
	const char *name;

	return fail_with(EXIT_USAGE, arguments_session(arguments, &name)) ?:
		       show_status(name, pairs_find(&arguments->options, "json"));
}

/* clang-format off */
const struct command_spec status_command = {
	.name = "status",
	.summary = "show what each process emits and loses",
	.usage = "lttctf status [NAME] [OPTION]...",
	.description =
		"Shows the session's rules and totals, and each process with its events, rate, losses and\n"
		"buffer use. Warns of losses, and of patterns and filter fields that have matched nothing.",
	.options = OPTIONS(
		OPTION("json", 0, NULL, "the same as one object, with every process"),
		SESSION_OPTION, HELP_OPTION),
	.example = "lttctf status --json",
	.max_operands = 1,
	.first_operand_completion = COMPLETE_SESSION,
	.run = CODE(status),
};
/* clang-format on */
