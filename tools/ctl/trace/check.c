/* lttctf check: goes through every event, and says what is there, lost and wrong. */
#include "tools/common/progress.h"
#include "tools/common/quote.h"
#include "tools/common/units.h"
#include "tools/ctf/read/flaws.h"
#include "tools/ctf/read/stream-count.h"
#include "tools/ctl/cli/summary-line.h"
#include "tools/ctl/trace/trace-input.h"
#include "tools/text/json.h"

#define MAX_FLAWS_SHOWN 20

struct name_count {
	const char *name;
	uint64_t count;
};

struct contents {
	struct name_count *names;
	size_t name_count;
	size_t capacity;
	uint64_t events;
	uint64_t packets;
	uint64_t bytes_done;
	struct ctf_flaws flaws;
	struct ctf_pool pool;
	struct progress progress;
};

static void check_stream(struct contents *contents, struct trace_input *input,
			 struct ctf_stream *stream, uint64_t *counts)
{
	for (const struct ctf_item *item; (item = ctf_stream_next(stream))->kind != CTF_ITEM_END;) {
		if (item->kind == CTF_ITEM_EVENT)
			counts[item->event->index]++;
		else
			trace_input_note_problem(input, item);
		ctf_stream_count(stream, counts);
		if (progress_is_due(&contents->progress))
			progress_show(&contents->progress,
				      contents->bytes_done + ctf_stream_progress(stream));
	}
	contents->packets += stream->packet_count;
	contents->bytes_done += stream->packet.file.size;
}

static void check_trace(struct contents *contents, struct trace_input *input,
			const struct ctf_trace *trace)
{
	const struct ctf_metadata *metadata = trace->metadata;
	uint64_t *counts;

	if (trace->fault.message)
		trace_input_note_problem(
			input, &(struct ctf_item){ CTF_ITEM_FAULT, .fault = trace->fault });
	if (!metadata)
		return;
	counts = xcalloc(metadata->event_count, sizeof(*counts));
	for (size_t i = 0; i < trace->file_count; i++) {
		struct ctf_stream stream;

		ctf_stream_open(&stream, trace, i, &contents->pool);
		check_stream(contents, input, &stream, counts);
		ctf_stream_close(&stream);
	}
	for (size_t i = 0; i < metadata->event_count; i++) {
		if (!counts[i])
			continue;
		contents->names = xgrow(contents->names, &contents->capacity,
					contents->name_count + 1, sizeof(*contents->names));
		contents->names[contents->name_count++] =
			(struct name_count){ metadata->events[i].class.name, counts[i] };
		contents->events += counts[i];
	}
	free(counts);
}

static int compare_names(const void *one, const void *other)
{
	return strcmp(((const struct name_count *)one)->name,
		      ((const struct name_count *)other)->name);
}

static int compare_counts(const void *one, const void *other)
{
	uint64_t a = ((const struct name_count *)one)->count;
	uint64_t b = ((const struct name_count *)other)->count;

	return a == b ? compare_names(one, other) : a < b ? 1 : -1;
}

/* A name may be declared in many traces, and more than once in each. */
static void merge_equal_names(struct contents *contents)
{
	struct name_count *names = contents->names;
	size_t last = 0;

	if (!names)
		return;
	qsort(names, contents->name_count, sizeof(*names), compare_names);
	for (size_t i = 1; i < contents->name_count; i++) {
		if (compare_names(&names[last], &names[i]) == 0)
			names[last].count += names[i].count;
		else
			names[++last] = names[i];
	}
	contents->name_count = last + 1;
	qsort(names, contents->name_count, sizeof(*names), compare_counts);
}

static void add_json_fault(struct buffer *out, const struct ctf_fault *fault)
{
	json_open_object(out, NULL);
	json_add_text(out, "file", fault->path);
	json_add_number(out, "offset", fault->offset);
	if (fault->line)
		json_add_number(out, "line", fault->line);
	json_add_text(out, "message", fault->message);
	json_close_object(out);
}

static void add_json_flaws(struct buffer *out, const struct ctf_flaws *flaws)
{
	json_add_number(out, "repeated_events", flaws->repeated_events);
	json_open_array(out, "flaws");
	for (size_t i = 0; i < flaws->count; i++) {
		json_open_object(out, NULL);
		json_add_text(out, "kind", ctf_flaw_kind_name(flaws->items[i].kind));
		json_add_text(out, "message", flaws->items[i].message);
		json_close_object(out);
	}
	json_close_array(out);
}

static int print_json(const struct contents *contents, const struct trace_input *input)
{
	struct buffer out = { 0 };

	json_open_object(&out, NULL);
	json_add_bool(&out, "valid", !input->fault_count);
	json_add_number(&out, "events", contents->events);
	json_add_number(&out, "lost", input->loss.discarded);
	json_add_number(&out, "overwritten", input->loss.overwritten);
	json_add_number(&out, "missing_packets", input->loss.packets);
	json_add_number(&out, "traces", input->set.count);
	json_add_number(&out, "streams", input->set.stream_count);
	json_add_number(&out, "packets", contents->packets);
	json_add_number(&out, "bytes", input->set.stream_bytes);
	json_open_object(&out, "events_by_name");
	for (size_t i = 0; i < contents->name_count; i++)
		json_add_number(&out, contents->names[i].name, contents->names[i].count);
	json_close_object(&out);
	json_add_number(&out, "fault_count", input->fault_count);
	json_open_array(&out, "faults");
	for (size_t i = 0; i < input->kept_faults; i++)
		add_json_fault(&out, &input->faults[i]);
	json_close_array(&out);
	add_json_flaws(&out, &contents->flaws);
	json_close_object(&out);
	buffer_add_byte(&out, '\n');
	return print_and_free(&out);
}

static void print_flaws(const struct ctf_flaws *flaws)
{
	for (size_t i = 0; i < flaws->count && i < MAX_FLAWS_SHOWN; i++) {
		char *message = quote_for_terminal(flaws->items[i].message);

		printf("Warning: %s\n", message);
		free(message);
	}
	if (flaws->count > MAX_FLAWS_SHOWN)
		printf("Warning: %s more like those; --json lists them\n",
		       format_count(flaws->count - MAX_FLAWS_SHOWN).text);
}

/* The totals come last, where they stay on the screen. */
static int print_summary(const struct contents *contents, const struct trace_input *input)
{
	int width = contents->names ? (int)strlen(format_count(contents->names[0].count).text) : 0;

	for (size_t i = 0; i < contents->name_count; i++) {
		char *name = quote_for_terminal(contents->names[i].name);

		printf("%*s  %s\n", width, format_count(contents->names[i].count).text, name);
		free(name);
	}
	print_flaws(&contents->flaws);
	print_count(stdout, "", contents->events, "event", "events");
	print_count(stdout, " in ", input->set.count, "trace", "traces");
	print_count(stdout, " (", input->set.stream_count, "stream", "streams");
	print_count(stdout, ", ", contents->packets, "packet", "packets");
	printf(", %s), %s lost", format_size(input->set.stream_bytes).text,
	       format_count(input->loss.discarded).text);
	if (input->loss.overwritten)
		printf(", %s overwritten", format_count(input->loss.overwritten).text);
	if (input->loss.packets)
		print_count(stdout, ", ", input->loss.packets, "packet missing", "packets missing");
	print_count(stdout, ", ", input->fault_count, "fault", "faults");
	putchar('\n');
	return flush_output();
}

static int check_traces(void *context, struct trace_input *input)
{
	struct contents contents = { .progress =
					     progress_start("checking", input->set.stream_bytes) };
	struct ctf_facts facts = { 0 };
	int status;

	(void)context;
	ctf_facts_read(&facts, &input->set);
	ctf_flaws_find(&contents.flaws, &input->set, &facts);
	ctf_facts_free(&facts);
	for (size_t i = 0; i < input->set.count; i++)
		check_trace(&contents, input, input->set.traces[i]);
	progress_clear(&contents.progress);
	merge_equal_names(&contents);
	status = (input->wants_json ? print_json : print_summary)(&contents, input);
	ctf_flaws_free(&contents.flaws);
	free(contents.names);
	free(contents.pool.values);
	return trace_input_say_faults(input) ?: status;
}

static int check(const struct arguments *arguments)
{
	return trace_command_run(&(struct trace_command){ .run = check_traces }, NULL, arguments);
}

/* clang-format off */
const struct command_spec check_command = {
	.name = "check",
	.summary = "say what a trace holds, what was lost and what is wrong",
	.usage = "lttctf check [OPTION]... TRACE...",
	.description =
		"Goes through every packet and event of the CTF traces in or under these directories.\n"
		"Says what is there, what was lost, and the file and offset of each fault. Names each\n"
		"chunk, trace or stream that is missing, and the traces that hold the same events.",
	.options = OPTIONS(
		OPTION("json", 0, NULL, "the same as one object"),
		KEY_FILE_OPTION, HELP_OPTION),
	.notes = "Exits with 1 if there is a fault. Lost, missing or repeated events are not one.",
	.example = "lttctf check trace",
	TRACE_OPERANDS,
	.run = CODE(check),
};
/* clang-format on */
