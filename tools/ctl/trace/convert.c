/* lttctf convert: a copy of some traces, cut, merged or stored in another way. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "tools/common/library.h"
#include "tools/common/message.h"
#include "tools/common/units.h"
#include "tools/convert/copy.h"
#include "tools/convert/inputs.h"
#include "tools/convert/layout.h"
#include "tools/ctl/cli/interrupt.h"
#include "tools/ctl/cli/output-dir.h"
#include "tools/ctl/trace/trace-input.h"
#include "tools/filter/look-ahead.h"

struct request {
	struct convert_options options;
	const char *output;
	bool header_is_chosen;
	bool decrypts;
};

static char *set_header(struct request *request, const char *value)
{
	request->header_is_chosen = true;
	request->options.has_type2_headers = strcasecmp(value, "type2") == 0;
	if (request->options.has_type2_headers || strcasecmp(value, "type1") == 0)
		return NULL;
	return xformat("--header cannot be \"%s\"; choose type1 or type2", value);
}

static char *set_option(void *context, const struct pair *option)
{
	struct request *request = context;

	if (pair_is(option, "header"))
		return set_header(request, option->value);
	if (pair_is(option, "ctf"))
		return packet_options_set_version(&request->options.packets, option->value);
	if (pair_is(option, "checksum"))
		return packet_options_set_checksum(&request->options.packets, option->value);
	if (pair_is(option, "compress"))
		return packet_options_set_compression(&request->options.packets, option->value);
	if (pair_is(option, "new-key-file"))
		return packet_options_read_key(&request->options.packets, option->value);
	request->options.merges |= pair_is(option, "merge");
	request->options.imitates_lttng |= pair_is(option, "lttng");
	request->options.packetizes_metadata |= pair_is(option, "packetized");
	return NULL;
}

static char *check_options(void *context)
{
	const struct request *request = context;
	const char *problem = packet_options_problem(&request->options.packets);

	if (request->options.packets.is_ctf2 && request->options.packetizes_metadata)
		problem = "CTF 2 has no packets of metadata; leave out --packetized or --ctf 2";
	if (!request->output || !*request->output)
		problem = "convert needs a directory to write to; give it with -o";
	return problem ? xstrdup(problem) : NULL;
}

static void choose_defaults(struct request *request, const struct trace_input *input)
{
	struct packet_options *packets = &request->options.packets;
	int64_t first = convert_has_one_clock(&request->options) ? ctf_first_time(&input->set) : 0;

	request->options.first_second = first / CTF_NS_PER_SECOND - (first % CTF_NS_PER_SECOND < 0);
	request->options.range = input->range;
	if (!request->header_is_chosen)
		request->options.has_type2_headers = inputs_need_type2(&input->set);
	if (packets->encryption || !input->set.key)
		return;
	request->decrypts = inputs_are_encrypted(&input->set);
	if (!request->decrypts) {
		packets->encryption = ENCRYPT_AES;
		memcpy(packets->key, input->set.key, sizeof(packets->key));
	}
}

static bool can_convert(const struct request *request, const struct ctf_trace_set *set)
{
	const struct packet_options *packets = &request->options.packets;
	const char *problem = packet_options_problem(packets) ?: ctf_codec_prepare(packets);

	/* The copy's metadata is parsed as a check, but only after all the events are written. */
	if (!problem && packets->is_ctf2)
		problem = library_load(LIBRARY_JSON);
	if (problem)
		say("%s", problem);
	for (size_t i = 0; !problem && i < set->count; i++) {
		const struct ctf_trace *trace = set->traces[i];

		problem =
			trace->metadata ? layout_problem(trace->metadata, &request->options) : NULL;
		if (problem)
			say("%s cannot be converted: %s", trace->path, problem);
	}
	return !problem;
}

static void note_problem(void *input, const struct ctf_item *item)
{
	trace_input_note_problem(input, item);
}

static int write_copy(const struct request *request, struct trace_input *input,
		      const struct output_dir *output)
{
	struct copy copy = { &request->options,
			     &input->set,
			     &input->selection,
			     input->range,
			     open(output->path, O_DIRECTORY | O_CLOEXEC),
			     note_problem,
			     input,
			     .is_interrupted = interrupt_is_pending };
	char *message = copy.directory < 0 ? xstrdup(strerror(errno)) : copy_traces(&copy);
	int status = trace_input_say_faults(input);

	if (copy.directory >= 0)
		close(copy.directory);
	if (message && interrupt_is_pending())
		say("interrupted; nothing was kept in %s", output->path);
	else if (message)
		say("cannot write %s: %s; nothing was kept", output->path, message);
	if (message || (status && !copy.events)) {
		/* A partial copy could pass for a whole one. All in the directory is ours. */
		remove_directory_contents(output->path);
		output_dir_undo(output);
		free(message);
		return EXIT_FAILURE;
	}
	say("%s %s in %s%s", format_count(copy.events).text, plural(copy.events, "event", "events"),
	    output->path,
	    request->decrypts ? ", which is not encrypted; --new-key-file would encrypt it" : "");
	return status;
}

static int convert_traces(void *context, struct trace_input *input)
{
	struct request *request = context;
	struct output_dir output = { 0 };
	int status = EXIT_FAILURE;

	choose_defaults(request, input);
	if (!can_convert(request, &input->set))
		return status;
	input->range = selection_look_ahead(&input->selection, &input->set, input->range);
	interrupt_defer();
	if (output_dir_prepare(&output, request->output, NULL))
		status = write_copy(request, input, &output);
	free(output.path);
	return status;
}

static int convert(const struct arguments *arguments)
{
	static const struct trace_command command = { set_option, check_options, convert_traces };
	struct request request = { .output = pairs_find(&arguments->options, "output") };
	int status;

	FOR_EACH_PAIR(option, &arguments->options) {
		char *earlier = request.options.filter;

		if (!pair_is(option, "filter"))
			continue;
		request.options.filter = earlier ? xformat("(%s) && (%s)", earlier, option->value) :
						   xstrdup(option->value);
		free(earlier);
	}
	status = trace_command_run(&command, &request, arguments);
	free(request.options.filter);
	return status;
}

/* clang-format off */
const struct command_spec convert_command = {
	.name = "convert",
	.summary = "copy a trace: cut, merged, compressed or for other tools",
	.usage = "lttctf convert [OPTION]... TRACE... -o DIR",
	.description =
		"Writes a copy of any CTF traces in or under these directories. The copy has only the\n"
		"packet options that are given here.",
	.options = OPTIONS(
		OPTION("output", 'o', "DIR", "a new or empty directory", COMPLETE_DIRECTORY),
		SELECTION_OPTIONS,
		OPTION("merge", 0, NULL,
		       "one trace with few streams, in place of one for each process"),
		OPTION("lttng", 0, NULL,
		       "the names and contexts that Trace Compass's views and\n"
		       "`babeltrace2 --debug-info` need"),
		OPTION("ctf", 0, "VERSION", "the copy's format: 1.8 (default) or 2", .choices = "1.8 2"),
		OPTION("header", 0, "KIND", "type1 (default for up to 31 kinds of event) or type2",
		       .choices = "type1 type2"),
		OPTION("packetized", 0, NULL, "metadata in packets rather than as text"),
		OPTION("checksum", 0, "KIND", "crc32, md5, sha1 or none",
		       .choices = "crc32 md5 sha1"),
		OPTION("compress", 0, "KIND", "zstd, gzip, bzip2, xz or none",
		       .choices = "zstd gzip bzip2 xz"),
		OPTION("key-file", 0, "FILE", "decrypt an encrypted trace, or encrypt a plain one",
		       COMPLETE_FILE),
		OPTION("new-key-file", 0, "FILE", "encrypt the copy, whatever the trace is",
		       COMPLETE_FILE),
		HELP_OPTION),
	.example = "lttctf convert trace -o small -e @files --end +2s --compress zstd",
	TRACE_OPERANDS,
	.run = CODE(convert),
};
/* clang-format on */
