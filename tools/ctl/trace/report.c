/* lttctf report: answers from a stored trace, or from a program that it records first. */
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/io.h"
#include "tools/common/message.h"
#include "tools/common/nearest.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/client/locate.h"
#include "tools/ctl/commands.h"
#include "tools/ctl/trace/analyze.h"
#include "tools/ctl/trace/output-file.h"
#include "tools/ctl/trace/report-recording.h"

#define DEFAULT_WIDTH 120

static const char help[] =
	"Usage: lttctf report [KIND] [OPTION]... TRACE...\n"
	"       lttctf report [KIND] [OPTION]... -- PROGRAM [ARG]...\n"
	"\n"
	"Answers a question from stored traces, or records just what it needs of PROGRAM first.\n"
	"\n"
	"  summary   processes, the busiest events, waits and failing calls (the default)\n"
	"  leaks     what was never freed, by stack\n"
	"  memory    the peak and who held it, and the busiest allocation sites\n"
	"  files     opens, failures, bytes and time for each path\n"
	"  net       the same for each peer\n"
	"  locks     waits, their holders and waiters, inversions and deadlocks\n"
	"  latency   percentiles of each span, and the slowest instances\n"
	"  calls     total and self time of functions and spans, as a tree\n"
	"\n"
	"      --top N             rows in each table (default: 5 to 10, or all with --json); 0 for all\n"
	"      --frames N          frames of each stack in the text; 0 for all\n"
	"      --by FIELD          for latency: a row for each value of this field\n"
	"      --json              one JSON object\n"
	"  -o, --output FILE       write the report here, apart from PROGRAM's output\n" SYMBOLS_HELP
		SELECTING_HELP "      --key-file FILE     the key of an encrypted trace\n"
	"  -h, --help              show this text\n"
	"\n"
	"With PROGRAM:\n"
	"      --keep-trace DIR    keep the trace in this new directory\n"
	"      --call PROTOTYPE    also record a library function\n"
	"      --stack-depth N     the most frames to record of a stack\n"
	"      --buffer-size SIZE  for each thread\n"
	"      --on-full POLICY    when a buffer is full: wait (default), discard or overwrite\n"
	"\n"
	"Example:\n"
	"  lttctf report leaks -- ls -l\n";

enum { TOP = OPTION_OWN, FRAMES, BY, SYMBOLS, KEEP, CALL, STACK_DEPTH, BUFFER_SIZE, ON_FULL };

static const char short_options[] = ":e:o:h";
static const struct option options[] = {
	{ "top", required_argument, NULL, TOP },
	{ "frames", required_argument, NULL, FRAMES },
	{ "by", required_argument, NULL, BY },
	{ "json", no_argument, NULL, OPTION_JSON },
	{ "output", required_argument, NULL, 'o' },
	{ "symbols", required_argument, NULL, SYMBOLS },
	{ "keep-trace", required_argument, NULL, KEEP },
	{ "call", required_argument, NULL, CALL },
	{ "stack-depth", required_argument, NULL, STACK_DEPTH },
	{ "buffer-size", required_argument, NULL, BUFFER_SIZE },
	{ "on-full", required_argument, NULL, ON_FULL },
	SELECTING_OPTIONS,
	READING_OPTIONS,
	{ 0 },
};

struct request {
	const struct report_kind *kind;
	struct analysis analysis;
	size_t frames;
	struct output_file output;
	char **program;
	struct report_recording recording;
	bool has_record_option;
	bool has_patterns;
};

static char *set_limit(size_t *limit, const char *option, const char *value)
{
	char *end;

	*limit = strtoull(value, &end, 10);
	if (end == value || end[strspn(end, " ")] || strchr(value, '-'))
		return xformat("%s cannot be \"%s\"; give a number, or 0 for all", option, value);
	*limit = *limit ? *limit : SIZE_MAX;
	return NULL;
}

static char *take_option(void *own, int code, const char *value)
{
	static const char *const passed_on[] = { "--call", "--stack-depth", "--buffer-size",
						 "--on-full" };
	struct request *request = own;

	request->has_record_option |= code >= KEEP;
	if (code == TOP)
		return set_limit(&request->analysis.top, "--top", value);
	if (code == FRAMES)
		return set_limit(&request->frames, "--frames", value);
	if (code == SYMBOLS)
		return symbols_add_directory(&request->analysis.symbols, value);
	if (code == BY)
		request->analysis.grouping_field = value;
	else if (code == 'o')
		request->output.path = value;
	else if (code >= CALL)
		report_recording_add(&request->recording, passed_on[code - CALL], value);
	return NULL;
}

/* The options are known to be good by now, and the trace has yet to be opened. */
static void record_or_exit(struct request *request)
{
	struct report_recording *recording = &request->recording;

	recording->default_patterns = request->has_patterns ? NULL : request->kind->patterns;
	request->analysis.has_all_needed = recording->default_patterns != NULL;
	if (recording->default_patterns)
		report_recording_add(recording, "-e", recording->default_patterns);
	if (request->kind->frames)
		report_recording_add(recording, "--stacks", NULL);
	if (output_file_open(&request->output) && report_recording_run(recording, request->program))
		return;
	output_file_discard(&request->output);
	report_recording_finish(recording);
	exit(EXIT_FAILURE);
}

static char *check_options(void *own)
{
	struct request *request = own;

	if (request->analysis.grouping_field && request->kind != &latency_report)
		return xstrdup("--by is for `lttctf report latency`");
	if (request->has_record_option && !request->program)
		return xstrdup(
			"--keep-trace and record's options need a program to run, as in `lttctf report calls --keep-trace trace -- ls`");
	if (request->program)
		record_or_exit(request);
	return NULL;
}

static size_t terminal_width(int fd)
{
	struct winsize size;

	return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_WIDTH;
}

static int run(void *own, struct trace_input *input)
{
	struct request *request = own;
	struct analysis *analysis = &request->analysis;
	size_t frames = request->frames ? request->frames : request->kind->frames;
	struct caveats caveats = { 0 };
	struct buffer text = { 0 };
	struct report report;
	int status;

	if (!request->program && !output_file_open(&request->output))
		return EXIT_FAILURE;
	output_file_remove_if_interrupted(&request->output);
	if (!analysis->top)
		analysis->top = input->wants_json ? SIZE_MAX : request->kind->top;
	analysis->ignores_leaks = request->kind != &leaks_report;
	analysis_add(analysis, request->kind->analyzer);
	analyze(analysis, input, &caveats, &(int){ 0 });
	report = report_make(request->kind, analysis);
	if (input->wants_json)
		report_add_json(&text, &report, &caveats);
	else
		report_add_text(&text, &report, &caveats, frames ? frames : 1,
				terminal_width(request->output.fd));
	status = output_file_close(&request->output,
				   -write_all(request->output.fd, text.data, text.size));
	for (size_t i = 0; input->wants_json && i < caveats.count; i++)
		say("%s", caveats.warnings[i]);
	report_free(&report);
	arena_free(&caveats.arena);
	free(text.data);
	return trace_input_say_faults(input) ? EXIT_FAILURE : status;
}

static const struct trace_command command = { "report", help,	     short_options,
					      options,	take_option, check_options,
					      run };

/* Looks ahead for what the trace's directory and the recording depend on. Returns a stray operand.
 */
static const char *look_ahead(struct request *request, int argc, char **argv)
{
	int code;

	while ((code = getopt_long(argc, argv, short_options, options, NULL)) != -1) {
		if (code == KEEP)
			request->recording.kept_directory = optarg;
		if (code == 'e' && request->kind->takes_any_events) {
			report_recording_add(&request->recording, "-e", optarg);
			request->has_patterns = true;
		}
		if (code == '?' || code == ':')
			return NULL;
	}
	return optind < argc ? argv[optind] : NULL;
}

/* argv[argc] is the `--`, and the trace's directory takes its place. */
static int report_on_program(struct request *request, int argc, char **argv)
{
	const char *stray = look_ahead(request, argc, argv);
	char **words = xcalloc(argc + 2, sizeof(*words));
	int status = EXIT_USAGE;

	memcpy(words, argv, argc * sizeof(*words));
	optind = 0;
	if (stray) {
		say("there is no report \"%s\", and a trace cannot be given with a program; see `lttctf report --help`",
		    stray);
	} else if (!*request->program) {
		say("report needs a program after --, as in `lttctf report leaks -- ls -l`");
	} else if (report_recording_prepare(&request->recording)) {
		const char *directory = request->recording.directory;

		words[argc] = xformat("%s%s", *directory == '-' ? "./" : "", directory);
		directory = words[argc];
		status = trace_command_run(&command, request, argc + 1, words);
		free((char *)directory);
	} else {
		status = EXIT_FAILURE;
	}
	free(words);
	return status;
}

/* A lone operand that is like no kind is left to be explained as a missing trace. */
static bool refuse_kind(const char *word, bool is_alone)
{
	struct nearest nearest = { 0 };

	for (const struct report_kind *const *kind = report_kinds; *kind; kind++)
		nearest_consider(&nearest, word, (*kind)->name);
	if (is_alone && !nearest.name)
		return false;
	fail_with(EXIT_USAGE,
		  nearest_message(
			  &nearest, xformat("there is no report or trace \"%s\"", word),
			  "`lttctf report --help` lists the reports, and a program goes after --"));
	nearest_free(&nearest);
	return true;
}

/* The kind is the first operand, wherever the options stand. It is taken out of `argv`. */
static const struct report_kind *take_kind(int *argc, char **argv)
{
	const struct report_kind *kind = NULL;
	int code;

	while ((code = getopt_long(*argc, argv, "-:e:o:h", options, NULL)) != -1 && code != 1)
		continue;
	if (code == 1 && (kind = report_kind_named(optarg)))
		memmove(argv + optind - 1, argv + optind, ((*argc)-- - optind + 1) * sizeof(*argv));
	else if (code == 1 && !strchr(optarg, '/') && access(optarg, F_OK) &&
		 refuse_kind(optarg, optind == *argc))
		return NULL;
	optind = 0;
	return kind ? kind : report_kinds[0];
}

static char *explain_operand(const char *word)
{
	struct stat status;

	if (stat(word, &status) == 0 && S_ISDIR(status.st_mode))
		return NULL;
	if (report_kind_named(word))
		return xformat("the kind of report comes first, as in `lttctf report %s TRACE`",
			       word);
	if (locate_is_program(word))
		return xformat("\"%s\" is no trace; to run that program, put -- before it", word);
	return NULL;
}

/* Returns a message if an operand is no trace, but a kind or a program in the wrong place. */
static char *find_misplaced(int argc, char **argv)
{
	char *message = NULL;
	int code;

	while (!message && (code = getopt_long(argc, argv, "-:e:o:h", options, NULL)) != -1 &&
	       code != 'h')
		message = code == 1 ? explain_operand(optarg) : NULL;
	optind = 0;
	return message;
}

int command_report(int argc, char **argv)
{
	struct request request = { .kind = take_kind(&argc, argv) };
	int dashes = 1;
	int status;

	if (!request.kind)
		return EXIT_USAGE;
	while (dashes < argc && strcmp(argv[dashes], "--") != 0)
		dashes++;
	request.program = dashes < argc ? argv + dashes + 1 : NULL;
	status = request.program ? report_on_program(&request, dashes, argv) :
		 fail_with(EXIT_USAGE, find_misplaced(argc, argv)) ?:
				   trace_command_run(&command, &request, argc, argv);
	output_file_discard(&request.output);
	report_recording_finish(&request.recording);
	analysis_free(&request.analysis);
	return status;
}
