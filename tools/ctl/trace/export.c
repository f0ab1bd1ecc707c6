/* lttctf export: a trace in a format that other tools read. */
#include <unistd.h>

#include "tools/analysis/exports/formats.h"
#include "tools/analysis/exports/profile.h"
#include "tools/common/message.h"
#include "tools/ctl/trace/output-file.h"
#include "tools/ctl/trace/trace-input.h"

#define FORMAT_NAMES "html, perfetto, otlp, pprof, folded, jsonl or csv"

struct request {
	const struct export_format *format;
	struct output_file output;
	struct exporter exporter;
	struct exporter baseline;
};

static char *set_format(struct request *request, const char *name)
{
	const struct export_format *const *format = export_formats;

	while (*format && strcasecmp((*format)->name, name) != 0)
		format++;
	request->format = *format;
	return *format ? NULL : xformat("--format cannot be \"%s\"; choose " FORMAT_NAMES, name);
}

static char *set_weight(struct request *request, const char *name)
{
	const struct weight *weight = weights;

	while (weight->name && strcasecmp(weight->name, name) != 0)
		weight++;
	request->exporter.weight = weight;
	return weight->name ? NULL :
			      xformat("--weight cannot be \"%s\"; choose " WEIGHT_NAMES, name);
}

static char *set_option(void *context, const struct pair *option)
{
	struct request *request = context;

	if (pair_is(option, "format"))
		return set_format(request, option->value);
	if (pair_is(option, "weight"))
		return set_weight(request, option->value);
	if (pair_is(option, "symbols"))
		return symbols_add_directory(&request->exporter.analysis.symbols, option->value);
	if (pair_is(option, "baseline"))
		request->exporter.baseline = &request->baseline;
	if (pair_is(option, "output"))
		request->output.path = option->value;
	return NULL;
}

static bool has_extension(const char *path, const char *extensions)
{
	for (size_t length; *extensions; extensions += length + 1) {
		length = strcspn(extensions, " ");
		if (strlen(path) >= length &&
		    strncasecmp(path + strlen(path) - length, extensions, length) == 0)
			return true;
	}
	return false;
}

static char *check_options(void *context)
{
	struct request *request = context;
	const char *path = request->output.path;

	for (size_t i = 0; path && !request->format && export_formats[i]; i++) {
		if (has_extension(path, export_formats[i]->extensions))
			request->format = export_formats[i];
	}
	if (!request->format)
		return xstrdup(
			"export needs --format, or -o with a name such as trace.html; choose " FORMAT_NAMES);
	if (request->exporter.weight && !request->format->has_weight)
		return xstrdup("--weight is for the formats pprof and folded");
	if (request->exporter.baseline && !request->format->can_compare)
		return xstrdup("--baseline is for the formats html, pprof and folded");
	if (!path && request->format->is_binary && isatty(STDOUT_FILENO))
		return xformat("%s is not text; name a file with -o", request->format->name);
	return NULL;
}

/* It follows a start that worked, and so cannot fail. */
static void analyze_baseline(struct request *request, struct trace_input *input)
{
	struct exporter *exporter = &request->exporter;
	struct exporter *baseline = &request->baseline;

	baseline->weight = exporter->weight;
	baseline->analysis.selection = &input->baseline->selection;
	free(request->format->start(baseline));
	trace_input_analyze_baseline(&baseline->analysis, &exporter->analysis, input,
				     &baseline->caveats);
	exporter->caveats.baseline = &baseline->caveats;
	exporter->caveats.baseline_analysis = &baseline->analysis;
}

/* Returns NULL, or a message to free. */
static char *write_export(struct request *request, struct trace_input *input)
{
	struct exporter *exporter = &request->exporter;
	char *error;

	exporter->analysis.selection = &input->selection;
	error = request->format->start(exporter);
	if (error)
		return error;
	trace_input_analyze(&exporter->analysis, input, &exporter->caveats, &exporter->error);
	if (exporter->baseline)
		analyze_baseline(request, input);
	error = request->format->finish ? request->format->finish(exporter) : NULL;
	if (!error)
		exporter_flush(exporter);
	return error;
}

static int export_traces(void *context, struct trace_input *input)
{
	struct request *request = context;
	struct exporter *exporter = &request->exporter;
	int status = EXIT_FAILURE;
	char *error;

	if (!output_file_open(&request->output))
		return status;
	output_file_remove_if_interrupted(&request->output);
	exporter->fd = request->output.fd;
	error = write_export(request, input);
	if (error)
		say("%s", error);
	else
		status = output_file_close(&request->output, exporter->error);
	output_file_discard(&request->output);
	free(error);
	caveats_gather(&exporter->caveats, &exporter->analysis);
	for (size_t i = 0; i < exporter->caveats.count; i++)
		say("%s", exporter->caveats.warnings[i]);
	return trace_input_say_faults(input) ? EXIT_FAILURE : status;
}

static int export(const struct arguments *arguments)
{
	static const struct trace_command command = { set_option, check_options, export_traces };
	struct request request = { 0 };
	int status = trace_command_run(&command, &request, arguments);

	analysis_free(&request.baseline.analysis);
	arena_free(&request.baseline.caveats.arena);
	analysis_free(&request.exporter.analysis);
	arena_free(&request.exporter.caveats.arena);
	free(request.exporter.out.data);
	return status;
}

/* clang-format off */
const struct command_spec export_command = {
	.name = "export",
	.summary = "make an HTML timeline, a profile, or rows for SQL",
	.usage = "lttctf export [OPTION]... TRACE... --format FORMAT -o FILE",
	.description = "Writes the traces in or under these directories in one of these formats:",
	.terms = TERMS(
		{ "html", "one offline page: the top findings, a timeline, flame graphs and the reports" },
		{ "perfetto", "every event, for ui.perfetto.dev" },
		{ "otlp", "spans with their parents and fields, for Jaeger, Tempo and OpenTelemetry" },
		{ "pprof", "a profile by stack, for pprof" },
		{ "folded", "the same as folded stacks, for flame graph tools" },
		{ "jsonl", "a row for each event, with its host, process and thread, for SQL" },
		{ "csv", "the same as CSV" }),
	.options = OPTIONS(
		OPTION("format", 'f', "FORMAT",
		       "may be left out if FILE ends in .html, .pftrace, .otlp, .pprof,\n"
		       ".folded, .jsonl or .csv", COMPLETE_FORMAT),
		OPTION("output", 'o', "FILE", "default: standard output", COMPLETE_FILE),
		OPTION("weight", 0, "WEIGHT",
		       "for pprof and folded: cpu, time, allocated, allocations, leaked,\n"
		       "peak or waited (default: the first of them that the trace can tell)",
		       COMPLETE_WEIGHT),
		BASELINE_OPTION, SYMBOLS_OPTION, SELECTION_OPTIONS, KEY_FILE_OPTION, HELP_OPTION),
	.example = "lttctf export trace -o trace.html",
	TRACE_OPERANDS,
	.run = CODE(export),
};
/* clang-format on */
