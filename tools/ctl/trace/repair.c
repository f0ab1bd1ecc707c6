/* lttctf repair: takes the damage out of some traces, and keeps it beside them. */
#include "tools/common/message.h"
#include "tools/common/units.h"
#include "tools/ctl/trace/trace-input.h"
#include "tools/repair/repair.h"

static void note_fault(void *input, const struct ctf_fault *fault)
{
	trace_input_note_problem(input, &(struct ctf_item){ CTF_ITEM_FAULT, .fault = *fault });
}

/* A repair would remove everything, which would help nobody. */
static int refuse_without_metadata(struct trace_input *input)
{
	for (size_t i = 0; i < input->set.count; i++) {
		struct ctf_fault fault = input->set.traces[i]->fault;

		fault.may_be_intact = true;
		note_fault(input, &fault);
	}
	trace_input_say_faults(input);
	say("without its metadata nothing can be read, so nothing was changed; restore that file");
	return EXIT_FAILURE;
}

static int repair_traces(void *context, struct trace_input *input)
{
	struct repair repair = { .give_up = note_fault,
				 .user = input,
				 .progress = progress_start("repairing", input->set.stream_bytes) };
	bool is_repairable = false;

	(void)context;
	for (size_t i = 0; i < input->set.count; i++)
		is_repairable |= !repair_drops_trace(input->set.traces[i]);
	if (!is_repairable)
		return refuse_without_metadata(input);
	for (size_t i = 0; i < input->set.count; i++)
		repair_trace(&repair, input->set.traces[i]);
	progress_clear(&repair.progress);
	if (repair.files)
		say("repaired %s %s, and took out %s", format_count(repair.files).text,
		    plural(repair.files, "file", "files"), format_size(repair.bytes_removed).text);
	else if (!input->fault_count)
		say("there is nothing to repair");
	return trace_input_say_faults(input);
}

static int run(const struct arguments *arguments)
{
	return trace_command_run(&(struct trace_command){ .run = repair_traces }, NULL, arguments);
}

const struct command_spec repair_command = {
	.name = "repair",
	.summary = "make a damaged trace readable again",
	.usage = "lttctf repair [OPTION]... TRACE...",
	.description =
		"Makes traces that a crash or a full disk has damaged readable by any reader again, in place.\n"
		"Sound events stay. What is taken out is kept in " REMOVED_FOLDER
		" in each trace's directory.\n"
		"Do not use it on a trace that is still being recorded.",
	.options = OPTIONS(KEY_FILE_OPTION, HELP_OPTION),
	.notes = "Exits with 1 if a fault remains.",
	.example = "lttctf repair trace",
	TRACE_OPERANDS,
	.run = CODE(run),
};
