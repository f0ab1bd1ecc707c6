/* lttctf repair: takes the damage out of some traces, and keeps it beside them. */
#include "tools/common/message.h"
#include "tools/common/units.h"
#include "tools/ctl/commands.h"
#include "tools/ctl/trace/trace-input.h"
#include "tools/repair/repair.h"

static const char help[] =
	"Usage: lttctf repair [OPTION]... TRACE...\n"
	"\n"
	"Makes traces that a crash or a full disk has damaged readable by any reader again, in place.\n"
	"Sound events stay. What is taken out is kept in " REMOVED_FOLDER
	" in each trace's directory.\n"
	"Do not use it on a trace that is still being recorded.\n"
	"\n"
	"      --key-file FILE     the key of an encrypted trace\n"
	"  -h, --help              show this text\n"
	"\n"
	"Exits with 1 if a fault remains.\n"
	"\n"
	"Example:\n"
	"  lttctf repair trace\n";

static const struct option options[] = { READING_OPTIONS, { 0 } };

static void note(void *reading, const struct ctf_fault *fault)
{
	reading_note(reading, &(struct ctf_item){ CTF_ITEM_FAULT, .fault = *fault });
}

/* Setting everything aside would help nobody. */
static int refuse_whole(struct reading *reading)
{
	for (size_t i = 0; i < reading->set.count; i++) {
		struct ctf_fault fault = reading->set.traces[i]->fault;

		fault.may_be_ours = true;
		note(reading, &fault);
	}
	reading_say_faults(reading);
	say("without its metadata nothing can be read, so nothing was changed; restore that file");
	return EXIT_FAILURE;
}

static int run(void *own, struct reading *reading)
{
	struct repair repair = { .give_up = note,
				 .user = reading,
				 .progress =
					 progress_start("repairing", reading->set.stream_bytes) };
	bool has_hope = false;

	(void)own;
	for (size_t i = 0; i < reading->set.count; i++)
		has_hope |= !repair_is_hopeless(reading->set.traces[i]);
	if (!has_hope)
		return refuse_whole(reading);
	for (size_t i = 0; i < reading->set.count; i++)
		repair_trace(&repair, reading->set.traces[i]);
	progress_clear(&repair.progress);
	if (repair.files)
		say("repaired %s %s, and took out %s", format_count(repair.files).text,
		    plural(repair.files, "file", "files"), format_size(repair.bytes_removed).text);
	else if (!reading->fault_count)
		say("there is nothing to repair");
	return reading_say_faults(reading);
}

int command_repair(int argc, char **argv)
{
	static const struct reading_command command = { "repair", help, ":h", options, .run = run };

	return reading_main(&command, NULL, argc, argv);
}
