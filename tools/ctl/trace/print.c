/* lttctf print: the events of some traces, in the order of time. */
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/common/progress.h"
#include "tools/common/units.h"
#include "tools/ctl/trace/trace-input.h"
#include "tools/filter/look-ahead.h"
#include "tools/print/json-event.h"
#include "tools/print/text.h"

struct request {
	bool has_colour;
	struct stack_texts stacks;
};

static char *set_colour(bool *has_colour, const char *value)
{
	if (strcasecmp(value, "auto") == 0)
		*has_colour = terminal_has_colour();
	else if (strcasecmp(value, "always") == 0 || strcasecmp(value, "never") == 0)
		*has_colour = strcasecmp(value, "always") == 0;
	else
		return xformat("--color cannot be \"%s\"; choose auto, always or never", value);
	return NULL;
}

static char *set_option(void *context, const struct pair *option)
{
	struct request *request = context;

	if (pair_is(option, "color"))
		return set_colour(&request->has_colour, option->value);
	return symbols_add_directory(&request->stacks.symbols, option->value);
}

/* A pipe may lead to a pager, whose screen a percentage would spoil. */
static bool output_is_file(void)
{
	struct stat status;

	return !isatty(STDOUT_FILENO) && fstat(STDOUT_FILENO, &status) == 0 &&
	       !S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode);
}

/* JSON output holds only events, so the losses go to standard error. */
static void say_losses(const struct ctf_loss *loss)
{
	if (loss->discarded || loss->packets)
		say("%s %s lost and %s %s missing; without --json, print shows where",
		    format_count(loss->discarded).text,
		    plural(loss->discarded, "event was", "events were"),
		    format_count(loss->packets).text,
		    plural(loss->packets, "packet is", "packets are"));
	if (loss->overwritten)
		say("%s %s overwritten; without --json, print shows where",
		    format_count(loss->overwritten).text,
		    plural(loss->overwritten, "event was", "events were"));
}

static struct ctf_range range_to_read(struct trace_input *input)
{
	struct selection *selection = &input->selection;
	struct ctf_range range;

	/* JSON is of single events, each in the range, unless the filter asks about whole spans. */
	if (input->wants_json && !filter_has_op(&selection->filter, LTTCTF_OP_DURATION))
		return input->range;
	range = selection_look_ahead(selection, &input->set, input->range);
	/* The text pairs spans again, and must see what the first pass saw to pair them alike. */
	if (selection->spans.is_marking)
		range.begin = INT64_MIN;
	return range;
}

static int print_events(void *context, struct trace_input *input)
{
	struct progress progress =
		progress_start(output_is_file() ? "printing" : NULL, input->set.stream_bytes);
	struct request *request = context;
	struct class_cache json_classes = { 0 };
	struct text_printer printer;
	struct lines lines = { 0 };
	const struct ctf_item *item;
	struct ctf_merge merge;

	text_printer_start(&printer, &lines, &input->selection, &input->set, request->has_colour);
	printer.stacks = &request->stacks;
	ctf_merge_start(&merge, &input->set, range_to_read(input));
	while (!lines.error && (item = ctf_merge_next(&merge))) {
		bool is_taken = input->wants_json ? selection_takes(&input->selection, item) :
						    text_print(&printer, item);

		if (is_taken && item->kind != CTF_ITEM_EVENT)
			trace_input_note_problem(input, item);
		else if (is_taken && input->wants_json)
			json_add_event(&lines.text, &json_classes, item);
		lines_tend(&lines);
		if (progress_is_due(&progress))
			progress_show(&progress, ctf_merge_progress(&merge));
	}
	progress_clear(&progress);
	text_printer_finish(&printer);
	lines_finish(&lines);
	class_cache_free(&json_classes);
	ctf_merge_free(&merge);
	if (lines.error)
		return output_status(lines.error);
	if (input->wants_json)
		say_losses(&input->loss);
	return trace_input_say_faults(input);
}

static int print(const struct arguments *arguments)
{
	static const struct trace_command command = { set_option, NULL, print_events };
	struct request request = { .has_colour = terminal_has_colour() };
	int status = trace_command_run(&command, &request, arguments);

	stack_texts_finish(&request.stacks);
	return status;
}

/* clang-format off */
const struct command_spec print_command = {
	.name = "print",
	.summary = "show the events of a trace, in the order of time",
	.usage = "lttctf print [OPTION]... TRACE...",
	.description =
		"Shows the events of any CTF traces in or under these directories, merged by time.\n"
		"The two halves of a span make one line, with its duration.",
	.options = OPTIONS(
		SELECTION_OPTIONS,
		OPTION("json", 0, NULL, "one object for each event, with spans left in two"),
		OPTION("color", 0, "WHEN",
		       "auto (default: on a terminal, unless NO_COLOR is set), always, never",
		       .choices = "auto always never"),
		SYMBOLS_OPTION, KEY_FILE_OPTION, HELP_OPTION),
	.notes = "Of a damaged trace it shows what is intact, names the rest, and exits with 1.",
	.example = "lttctf print trace -e @files --filter 'errno != 0'",
	TRACE_OPERANDS,
	.run = CODE(print),
};
/* clang-format on */
