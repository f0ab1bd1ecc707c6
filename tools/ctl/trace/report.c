/* lttctf report: answers from a stored trace, or from a program or process that it records first.
 */
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/analysis/reports/kinds.h"
#include "tools/analysis/tables/compare.h"
#include "tools/analysis/tables/gate.h"
#include "tools/common/io.h"
#include "tools/common/message.h"
#include "tools/common/nearest.h"
#include "tools/ctl/cli/settings.h"
#include "tools/ctl/client/locate.h"
#include "tools/ctl/record/record.h"
#include "tools/ctl/target/setup.h"
#include "tools/ctl/trace/output-file.h"
#include "tools/ctl/trace/report-recording.h"
#include "tools/ctl/trace/trace-input.h"
#include "tools/suppress/file.h"
#include "tools/symbols/kept-binaries.h"

#define DEFAULT_WIDTH 120

/* How some reports treat a running process. */
static const struct running_defaults {
	const char *kind;
	const char *duration;
	bool can_fall_back;
} running_defaults[] = {
	{ "threads", .duration = "100ms" },
	{ "why", .can_fall_back = true },
};

struct request {
	const struct report_kind *kind;
	struct analysis analysis;
	struct analysis baseline;
	const struct pairs *options;
	struct suppressions suppressions;
	size_t frames;
	struct output_file output;
	bool records;
	bool skips_scan;
	struct report_recording recording;
};

static char *set_limit(size_t *limit, const struct pair *option)
{
	const char *value = option->value;
	char *end;

	*limit = strtoull(value, &end, 10);
	if (end == value || end[strspn(end, " ")] || strchr(value, '-'))
		return xformat("--%s cannot be \"%s\"; give a number, or 0 for all", option->name,
			       value);
	*limit = *limit ? *limit : SIZE_MAX;
	return NULL;
}

static char *set_option(void *context, const struct pair *option)
{
	struct request *request = context;

	if (pair_is(option, "top"))
		return set_limit(&request->analysis.top, option);
	if (pair_is(option, "frames"))
		return set_limit(&request->frames, option);
	if (pair_is(option, "symbols"))
		return symbols_add_directory(&request->analysis.symbols, option->value);
	if (pair_is(option, "suppress")) {
		request->analysis.suppressions = &request->suppressions;
		return request->kind == &leaks_report ?
			       suppressions_read(&request->suppressions, option->value) :
			       xstrdup("--suppress is for `lttctf report leaks`");
	}
	if (pair_is(option, "by"))
		request->analysis.grouping_field = option->value;
	else if (pair_is(option, "no-scan"))
		request->skips_scan = true;
	else if (pair_is(option, "output"))
		request->output.path = option->value;
	else if (option_named(record_command.options, option->name))
		pairs_add(&request->recording.options, option->name, option->value);
	return NULL;
}

static void apply_running_defaults(struct report_recording *recording, const char *kind)
{
	for (size_t i = 0; i < ARRAY_SIZE(running_defaults); i++) {
		const struct running_defaults *defaults = &running_defaults[i];

		if (strcmp(defaults->kind, kind) != 0)
			continue;
		if (defaults->duration && !pairs_find(&recording->options, "duration"))
			pairs_add(&recording->options, "duration", defaults->duration);
		recording->can_fall_back = defaults->can_fall_back && recording->default_patterns;
	}
}

static void add_default_patterns(struct report_recording *recording)
{
	static const char exclusion[] = ",!@functions";
	char *patterns = xstrdup(recording->default_patterns);
	char *found = strstr(patterns, exclusion);

	if (found && pairs_find(&recording->options, "function"))
		memmove(found, found + strlen(exclusion), strlen(found) - strlen(exclusion) + 1);
	pairs_adopt(&recording->options, "event", patterns);
}

/* It runs once the options have been checked, and before the trace is opened. */
static void record_or_exit(struct request *request)
{
	struct report_recording *recording = &request->recording;

	recording->kind = request->kind->name;
	if (!pairs_find(&recording->options, "event"))
		recording->default_patterns = request->kind->patterns;
	if (recording->default_patterns)
		add_default_patterns(recording);
	if (request->kind->frames)
		pairs_add(&recording->options, "stacks", "yes");
	if (request->kind == &leaks_report && !request->skips_scan)
		pairs_add(&recording->options, "scan", "yes");
	if (!recording->program)
		apply_running_defaults(recording, request->kind->name);
	if (output_file_open(&request->output) && report_recording_run(recording)) {
		request->analysis.has_all_needed =
			recording->default_patterns && !recording->has_fallen_back;
		return;
	}
	output_file_discard(&request->output);
	report_recording_finish(recording);
	exit(EXIT_FAILURE);
}

/* A report of no trace has the same totals, so a mistake is found before the program runs. */
static char *check_conditions(const struct request *request)
{
	struct trace_input nothing = { .range = CTF_ALL_TIME };
	struct analysis analysis = { .top = 1 };
	struct report report;
	char *error = NULL;

	analysis_add(&analysis, request->kind->analyzer);
	trace_input_analyze(&analysis, &nothing, &(struct caveats){ 0 }, &(int){ 0 });
	report = report_make(request->kind, &analysis);
	FOR_EACH_PAIR(option, request->options) {
		if (!error && pair_is(option, "fail-if"))
			error = gate_check(option->value, &report,
					   pairs_find(request->options, "baseline"));
	}
	report_free(&report);
	analysis_free(&analysis);
	selection_free(&nothing.selection);
	return error;
}

static char *check_options(void *context)
{
	struct request *request = context;
	char *error = pairs_find(request->options, "fail-if") ? check_conditions(request) : NULL;

	if (error)
		return error;
	if (pairs_find(request->options, "keep-binaries") && request->records &&
	    !request->recording.kept_directory)
		return xstrdup(
			"--keep-binaries needs a trace to keep them in; add --keep-trace DIR");
	if (request->analysis.grouping_field && request->kind != &latency_report)
		return xstrdup("--by is for `lttctf report latency`");
	if ((request->recording.kept_directory || request->recording.options.count) &&
	    !request->records)
		return xstrdup(
			"--keep-trace and record's options need a program to run, or -p, as in `lttctf report calls --keep-trace trace -- ls`");
	if (request->records)
		record_or_exit(request);
	return NULL;
}

static size_t terminal_width(int fd)
{
	struct winsize size;

	return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_WIDTH;
}

/* A run that cannot be trusted gives 1, even if a condition holds of it. */
static int apply_conditions(const struct request *request, struct report *report,
			    const struct caveats *caveats)
{
	enum verdict worst = VERDICT_PASS;

	if (!pairs_find(request->options, "fail-if"))
		return EXIT_SUCCESS;
	if (request->recording.status) {
		say("--fail-if cannot be decided, because the program failed");
		return EXIT_FAILURE;
	}
	if (!gate_trusts(report, caveats))
		return EXIT_FAILURE;
	FOR_EACH_PAIR(option, request->options) {
		enum verdict verdict =
			pair_is(option, "fail-if") ? gate_judge(option->value, report) : worst;

		worst = verdict > worst ? verdict : worst;
	}
	return worst == VERDICT_UNKNOWN ? EXIT_FAILURE :
	       worst == VERDICT_FAIL	? EXIT_CONDITION_HOLDS :
					  EXIT_SUCCESS;
}

static struct report make_report(struct request *request, struct trace_input *input,
				 struct caveats *caveats, struct report *baseline)
{
	struct analysis *analysis = &request->analysis;
	size_t top = analysis->top ?: input->wants_json ? SIZE_MAX : request->kind->top;
	struct report report;

	analysis->top = input->baseline ? SIZE_MAX : top;
	analysis->ignores_leaks = request->kind != &leaks_report;
	analysis_add(analysis, request->kind->analyzer);
	trace_input_analyze(analysis, input, caveats, &(int){ 0 });
	report = report_make(request->kind, analysis);
	if (input->baseline) {
		analysis_add(&request->baseline, request->kind->analyzer);
		trace_input_analyze_baseline(&request->baseline, analysis, input,
					     caveats->baseline);
		*baseline = report_make(request->kind, &request->baseline);
		report_compare(&report, baseline, top);
	}
	return report;
}

static int write_report(void *context, struct trace_input *input)
{
	struct request *request = context;
	size_t frames = request->frames ? request->frames : request->kind->frames;
	struct caveats baseline_caveats = { 0 };
	struct caveats caveats = { .baseline = &baseline_caveats };
	struct report baseline = { 0 };
	struct buffer text = { 0 };
	struct report report;
	int status;

	if (!request->records && !output_file_open(&request->output))
		return EXIT_FAILURE;
	output_file_remove_if_interrupted(&request->output);
	report = make_report(request, input, &caveats, &baseline);
	if (input->wants_json)
		report_add_json(&text, &report, &caveats);
	else
		report_add_text(&text, &report, &caveats, frames ? frames : 1,
				terminal_width(request->output.fd));
	status = output_file_close(&request->output,
				   -write_all(request->output.fd, text.data, text.size));
	for (size_t i = 0; input->wants_json && i < caveats.count; i++)
		say("%s", caveats.warnings[i]);
	if (!status && pairs_find(request->options, "keep-binaries"))
		status = fail_with(EXIT_FAILURE, symbols_keep_binaries(&request->analysis.symbols));
	status = trace_input_say_faults(input) ?:
			 status		       ?:
						 apply_conditions(request, &report, &caveats);
	report_free(&report);
	report_free(&baseline);
	arena_free(&caveats.arena);
	arena_free(&baseline_caveats.arena);
	free(text.data);
	return status;
}

static const struct trace_command trace_command = { set_option, check_options, write_report };

/* The directory that will be recorded into becomes the only operand. */
static int record_and_report(struct request *request, struct arguments arguments)
{
	char **program = request->recording.program;
	char *operands[] = { NULL, NULL };

	if (arguments.count && !arguments.error)
		return fail_with(
			EXIT_USAGE,
			xformat("there is no report \"%s\", and a trace cannot be given with %s; see `lttctf report --help`",
				arguments.operands[0], program ? "a program" : "-p"));
	if (program && pairs_find(&arguments.options, "pid"))
		return fail_with(EXIT_USAGE, xstrdup("report takes -p or a program, not both"));
	if (program && !*program)
		return fail_with(
			EXIT_USAGE,
			xstrdup("report needs a program after --, as in `lttctf report leaks -- ls -l`"));
	if (!report_recording_prepare(&request->recording))
		return EXIT_FAILURE;
	FOR_EACH_PAIR(option, &arguments.options) {
		if (pair_is(option, "event") && request->kind->takes_any_events)
			pairs_add(&request->recording.options, "event", option->value);
	}
	operands[0] = request->recording.directory;
	arguments.operands = operands;
	arguments.count = 1;
	return trace_command_run(&trace_command, request, &arguments);
}

/* Returns a message if the first operand is neither a kind nor a path. */
static char *check_first_operand(const struct arguments *arguments)
{
	const char *word = arguments->operands[0];
	struct nearest nearest = { 0 };
	char *message;

	if (!word || report_kind_named(word) || strchr(word, '/') || access(word, F_OK) == 0)
		return NULL;
	for (const struct report_kind *const *kind = report_kinds; *kind; kind++)
		nearest_consider(&nearest, word, (*kind)->name);
	/* A last word that resembles no kind is explained later, as a missing trace. */
	if (!nearest.name && arguments->count == 1 && arguments->ends_with_operand)
		return NULL;
	message = nearest_message(
		&nearest, xformat("there is no report or trace \"%s\"", word),
		"`lttctf report --help` lists the reports, and a program goes after --");
	nearest_free(&nearest);
	return message;
}

/* Returns a message if an operand is no trace, but a kind or a program in the wrong place. */
static char *find_misplaced_operand(const struct arguments *arguments)
{
	for (int i = 0; i < arguments->count && i < arguments->count_before_help; i++) {
		const char *word = arguments->operands[i];
		struct stat status;

		if (stat(word, &status) == 0 && S_ISDIR(status.st_mode))
			continue;
		if (report_kind_named(word))
			return xformat(
				"the kind of report comes first, as in `lttctf report %s TRACE`",
				word);
		if (locate_is_program(word))
			return xformat("\"%s\" is no trace; to run that program, put -- before it",
				       word);
	}
	return NULL;
}

static int run(const struct arguments *arguments)
{
	struct request request = {
		.kind = arguments->count ? report_kind_named(arguments->operands[0]) : NULL,
		.options = &arguments->options,
		.records = arguments->program || pairs_find(&arguments->options, "pid"),
		.recording.program = arguments->program,
		.recording.kept_directory = pairs_find(&arguments->options, "keep-trace"),
	};
	struct arguments after_kind = *arguments;
	int status = fail_with(EXIT_USAGE, check_first_operand(arguments));

	if (request.kind) {
		after_kind.operands++;
		after_kind.count--;
		after_kind.count_before_help--;
	} else {
		request.kind = report_kinds[0];
	}
	if (!status && request.records)
		status = record_and_report(&request, after_kind);
	else if (!status)
		status = fail_with(EXIT_USAGE, find_misplaced_operand(&after_kind)) ?:
				 trace_command_run(&trace_command, &request, &after_kind);
	output_file_discard(&request.output);
	report_recording_finish(&request.recording);
	analysis_free(&request.baseline);
	analysis_free(&request.analysis);
	arena_free(&request.suppressions.arena);
	return status;
}

/* clang-format off */
const struct command_spec report_command = {
	.name = "report",
	.summary = "say what leaks, what is slow and who holds the lock",
	.usage = "lttctf report [KIND] [OPTION]... TRACE...\n"
		 "lttctf report [KIND] [OPTION]... -- PROGRAM [ARG]...\n"
		 "lttctf report [KIND] [OPTION]... -p PID[,PID]...",
	.description =
		"Answers a question from stored traces, or records just what it needs of PROGRAM first. With -p it\n"
		"records running processes until Ctrl-C or their end, but `threads` answers at once.",
	.terms = TERMS(
		{ "summary", "processes, the busiest events, waits and failing calls (the default)" },
		{ "why", "why the program, and each of its slowest spans, took so long" },
		{ "leaks", "what was never freed, by stack, and whether it is lost" },
		{ "memory", "the peak and who held it, and the busiest allocation sites" },
		{ "growth", "what the heap and the mappings grew by, and what goes on growing" },
		{ "files", "opens, failures, bytes and time for each path" },
		{ "net", "the same for each peer" },
		{ "locks", "waits, their holders and waiters, inversions and deadlocks" },
		{ "latency", "percentiles of each span, and the slowest instances" },
		{ "counters", "the minimum, the mean over time and the maximum of each counter" },
		{ "calls", "total and self time of functions and spans, as a tree" },
		{ "cpu", "where processor time went, by function and by stack" },
		{ "threads", "what each thread did and is doing at the end, and deadlocks" }),
	.options = OPTIONS(
		OPTION("top", 0, "N",
		       "rows in each table (default: 5 to 10, or all with --json); 0 for all"),
		OPTION("frames", 0, "N", "frames of each stack in the text; 0 for all"),
		OPTION("by", 0, "FIELD", "for latency: a row for each value of this field"),
		BASELINE_OPTION,
		OPTION("fail-if", 0, "EXPR",
		       "exit with 3 if this holds of the totals, as in 'p99_ns > 50ms' or\n"
		       "'change.allocations > 0'; with 1 if the trace cannot tell"),
		OPTION("keep-binaries", 0, NULL,
		       "copy the binaries into the trace, so that it outlasts a rebuild"),
		OPTION("suppress", 0, "FILE",
		       "for leaks: leave out what this file of LeakSanitizer's or\n"
		       "valgrind's matches; may be repeated", COMPLETE_FILE),
		OPTION("json", 0, NULL, "one JSON object; add -o if PROGRAM prints anything"),
		OPTION("output", 'o', "FILE", "write the report here, apart from PROGRAM's output",
		       COMPLETE_FILE),
		SYMBOLS_OPTION, SELECTION_OPTIONS, KEY_FILE_OPTION, HELP_OPTION,
		OPTION_HEADING("With PROGRAM or -p:"),
		PID_OPTION, DURATION_OPTION,
		FREQUENCY_OPTION,
		OPTION("no-follow", 0, NULL, "with -p, leave descendants out"),
		DESPITE_SECCOMP_OPTION,
		OPTION("keep-trace", 0, "DIR", "keep the trace in this new directory",
		       COMPLETE_DIRECTORY),
		OPTION("call", 0, "PROTOTYPE", "also record a library function"),
		OPTION("function", 0, "GLOB", "also record the functions that match"),
		OPTION("stack-depth", 0, "N", "the most frames to record of a stack"),
		OPTION("no-scan", 0, NULL, "for leaks: pause no process to find which blocks are lost"),
		MAX_PAUSE_OPTION,
		DATA_OPTION,
		SAMPLE_BYTES_OPTION,
		OPTION("buffer-size", 0, "SIZE", "for each thread"),
		ON_FULL_OPTION),
	.example = "lttctf report leaks -- ls -l",
	TRACE_OPERANDS,
	.program = PROGRAM_AFTER_DASHES,
	.first_operand_completion = COMPLETE_REPORT_KIND,
	.run = CODE(run),
};
/* clang-format on */
