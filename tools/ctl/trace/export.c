/* lttctf export: a trace in a format that other tools read. */
#include <unistd.h>

#include "tools/analysis/exports/profile.h"
#include "tools/common/message.h"
#include "tools/ctl/commands.h"
#include "tools/ctl/trace/analyze.h"
#include "tools/ctl/trace/output-file.h"

#define FORMAT_NAMES "html, perfetto, pprof, folded, jsonl or csv"

static const char help[] =
	"Usage: lttctf export [OPTION]... TRACE... --format FORMAT -o FILE\n"
	"\n"
	"Writes the traces in or under these directories in one of these formats:\n"
	"\n"
	"  html       one offline page: a timeline, the memory curve, flame graphs and the reports\n"
	"  perfetto   every event, for ui.perfetto.dev\n"
	"  pprof      a profile by stack, for pprof\n"
	"  folded     the same as folded stacks, for flame graph tools\n"
	"  jsonl      a row for each event, with its host, process and thread, for SQL\n"
	"  csv        the same as CSV\n"
	"\n"
	"  -f, --format FORMAT     may be left out if FILE ends in .html, .pftrace, .pprof, .folded,\n"
	"                          .jsonl or .csv\n"
	"  -o, --output FILE       default: standard output\n"
	"      --weight WEIGHT     for pprof and folded: time, allocated, allocations, leaked, peak or\n"
	"                          waited (default: the first of them that the trace can tell)\n" SYMBOLS_HELP
		SELECTING_HELP "      --key-file FILE     the key of an encrypted trace\n"
	"  -h, --help              show this text\n"
	"\n"
	"Example:\n"
	"  lttctf export trace -o trace.html\n";

enum { WEIGHT = OPTION_OWN, SYMBOLS };

static const struct option options[] = {
	{ "format", required_argument, NULL, 'f' },
	{ "output", required_argument, NULL, 'o' },
	{ "weight", required_argument, NULL, WEIGHT },
	{ "symbols", required_argument, NULL, SYMBOLS },
	SELECTING_OPTIONS,
	READING_OPTIONS,
	{ 0 },
};

struct request {
	const struct export_format *format;
	struct output_file output;
	struct exporter exporter;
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

static char *take_option(void *own, int code, const char *value)
{
	struct request *request = own;

	if (code == 'f')
		return set_format(request, value);
	if (code == WEIGHT)
		return set_weight(request, value);
	if (code == SYMBOLS)
		return symbols_add_directory(&request->exporter.analysis.symbols, value);
	request->output.path = value;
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

static char *check_options(void *own)
{
	struct request *request = own;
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
	if (!path && request->format->is_binary && isatty(STDOUT_FILENO))
		return xformat("%s is not text; name a file with -o", request->format->name);
	return NULL;
}

/* Returns NULL, or a message to free. */
static char *write_export(struct request *request, struct trace_input *input)
{
	struct exporter *exporter = &request->exporter;
	char *error = request->format->start(exporter);

	if (error)
		return error;
	analyze(&exporter->analysis, input, &exporter->caveats, &exporter->error);
	error = request->format->finish ? request->format->finish(exporter) : NULL;
	if (!error)
		exporter_flush(exporter);
	return error;
}

static int run(void *own, struct trace_input *input)
{
	struct request *request = own;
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

int command_export(int argc, char **argv)
{
	static const struct trace_command command = { "export", help,	     ":e:f:o:h",
						      options,	take_option, check_options,
						      run };
	struct request request = { 0 };
	int status = trace_command_run(&command, &request, argc, argv);

	analysis_free(&request.exporter.analysis);
	arena_free(&request.exporter.caveats.arena);
	free(request.exporter.out.data);
	return status;
}
