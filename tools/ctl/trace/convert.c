/* lttctf convert: a copy of some traces, cut, merged or stored in another way. */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/common/units.h"
#include "tools/convert/copy.h"
#include "tools/convert/inputs.h"
#include "tools/convert/layout.h"
#include "tools/ctl/cli/output-dir.h"
#include "tools/ctl/commands.h"
#include "tools/ctl/trace/trace-input.h"

#define MAX_OPEN_DIRECTORIES 16

static const char help[] =
	"Usage: lttctf convert [OPTION]... TRACE... -o DIR\n"
	"\n"
	"Writes a copy of any CTF 1.8 traces in or under these directories. The copy has only the\n"
	"packet options that are given here.\n"
	"\n"
	"  -o, --output DIR        a new or empty directory\n" SELECTING_HELP
	"      --merge             one trace with few streams, in place of one for each process\n"
	"      --lttng             the names and contexts that Trace Compass's views and\n"
	"                          `babeltrace2 --debug-info` need\n"
	"      --header KIND       type1 (default for up to 31 kinds of event) or type2\n"
	"      --packetized        metadata in packets rather than as text\n"
	"      --checksum KIND     crc32, md5, sha1 or none\n"
	"      --compress KIND     zstd, gzip, bzip2, xz or none\n"
	"      --key-file FILE     decrypt an encrypted trace, or encrypt a plain one\n"
	"      --new-key-file FILE  encrypt the copy, whatever the trace is\n"
	"  -h, --help              show this text\n"
	"\n"
	"Example:\n"
	"  lttctf convert trace -o small -e @files --end +2s --compress zstd\n";

enum {
	OPTION_MERGE = OPTION_OWN,
	OPTION_LTTNG,
	OPTION_HEADER,
	OPTION_PACKETIZED,
	OPTION_CHECKSUM,
	OPTION_COMPRESS,
	OPTION_NEW_KEY_FILE,
};

static const struct option options[] = {
	{ "output", required_argument, NULL, 'o' },
	SELECTING_OPTIONS,
	{ "merge", no_argument, NULL, OPTION_MERGE },
	{ "lttng", no_argument, NULL, OPTION_LTTNG },
	{ "header", required_argument, NULL, OPTION_HEADER },
	{ "packetized", no_argument, NULL, OPTION_PACKETIZED },
	{ "checksum", required_argument, NULL, OPTION_CHECKSUM },
	{ "compress", required_argument, NULL, OPTION_COMPRESS },
	{ "new-key-file", required_argument, NULL, OPTION_NEW_KEY_FILE },
	READING_OPTIONS,
	{ 0 },
};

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

static char *take_option(void *own, int code, const char *value)
{
	struct request *request = own;

	switch (code) {
	case OPTION_HEADER:
		return set_header(request, value);
	case OPTION_CHECKSUM:
		return packet_options_set_checksum(&request->options.packets, value);
	case OPTION_COMPRESS:
		return packet_options_set_compression(&request->options.packets, value);
	case OPTION_NEW_KEY_FILE:
		return packet_options_read_key(&request->options.packets, value);
	case 'o':
		request->output = value;
		return NULL;
	default:
		request->options.merges |= code == OPTION_MERGE;
		request->options.imitates_lttng |= code == OPTION_LTTNG;
		request->options.packetizes_metadata |= code == OPTION_PACKETIZED;
		return NULL;
	}
}

static char *check_options(void *own)
{
	const struct request *request = own;

	return request->output && *request->output ?
		       NULL :
		       xstrdup("convert needs a directory to write to; give it with -o");
}

static void choose_defaults(struct request *request, const struct trace_input *input)
{
	struct packet_options *packets = &request->options.packets;
	int64_t first = convert_unifies(&request->options) ? ctf_first_time(&input->set) : 0;

	request->options.first_second = first / CTF_NS_PER_SECOND - (first % CTF_NS_PER_SECOND < 0);
	if (!request->header_is_chosen)
		request->options.has_type2_headers = survey_has_many_events(&input->set);
	if (packets->encryption || !input->set.key)
		return;
	request->decrypts = survey_is_encrypted(&input->set);
	if (!request->decrypts) {
		packets->encryption = ENCRYPT_AES;
		memcpy(packets->key, input->set.key, sizeof(packets->key));
	}
}

static bool can_convert(const struct request *request, const struct ctf_trace_set *set)
{
	const char *problem = ctf_codec_prepare(&request->options.packets);

	if (problem)
		say("%s", problem);
	for (size_t i = 0; !problem && i < set->count; i++) {
		const struct ctf_trace *trace = set->traces[i];

		problem = trace->metadata ? layout_objection(trace->metadata, &request->options) :
					    NULL;
		if (problem)
			say("%s cannot be converted: %s", trace->path, problem);
	}
	return !problem;
}

static void note_problem(void *input, const struct ctf_item *item)
{
	trace_input_note_problem(input, item);
}

static int remove_content(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status;
	(void)kind;
	if (place->level)
		remove(path);
	return 0;
}

/* A partial copy could be mistaken for a whole one. The directory was empty, so all in it is ours.
 */
static void remove_partial_copy(const struct output_dir *output)
{
	char *inside = xformat("%s/.", output->path);

	nftw(inside, remove_content, MAX_OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
	output_dir_undo(output);
	free(inside);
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
			     .user = input };
	char *message = copy.directory < 0 ? xstrdup(strerror(errno)) : copy_traces(&copy);
	int status = trace_input_say_faults(input);

	if (copy.directory >= 0)
		close(copy.directory);
	if (message)
		say("cannot write %s: %s; nothing was kept", output->path, message);
	if (message || (status && !copy.events)) {
		remove_partial_copy(output);
		free(message);
		return EXIT_FAILURE;
	}
	say("%s %s in %s%s", format_count(copy.events).text, plural(copy.events, "event", "events"),
	    output->path,
	    request->decrypts ? ", which is not encrypted; --new-key-file would encrypt it" : "");
	return status;
}

static int convert(void *own, struct trace_input *input)
{
	struct request *request = own;
	struct output_dir output = { 0 };
	int status = EXIT_FAILURE;

	choose_defaults(request, input);
	if (can_convert(request, &input->set) && output_dir_prepare(&output, request->output, NULL))
		status = write_copy(request, input, &output);
	free(output.path);
	return status;
}

int command_convert(int argc, char **argv)
{
	static const struct trace_command command = { "convert",   help,	  ":o:e:h", options,
						      take_option, check_options, convert };
	struct request request = { 0 };

	return trace_command_run(&command, &request, argc, argv);
}
