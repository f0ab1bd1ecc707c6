#include "tools/ctl/trace/trace-input.h"

#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/common/progress.h"
#include "tools/common/units.h"
#include "tools/filter/time-parse.h"

#define MAX_FAULTS_KEPT 10000
#define MAX_FAULTS_SHOWN 20

static char *set_moment(const char **moment, const struct pair *option)
{
	int64_t time;

	*moment = option->value;
	if (moment_parse(option->value, 0, &time))
		return NULL;
	return xformat("--%s cannot be \"%s\"; give a time such as " MOMENT_FORMS, option->name,
		       option->value);
}

static char *set_option(const struct trace_command *command, void *context,
			struct trace_input *input, const struct pair *option)
{
	if (pair_is(option, "event"))
		return pattern_list_add(&input->selection.patterns, option->value);
	if (pair_is(option, "filter"))
		return filter_add(&input->selection.filter, option->value);
	if (pair_is(option, "begin") || pair_is(option, "end"))
		return set_moment(pair_is(option, "end") ? &input->end : &input->begin, option);
	if (pair_is(option, "key-file")) {
		input->set.key = input->key.key;
		return packet_options_read_key(&input->key, option->value);
	}
	return !command || pair_is(option, "json") ? NULL : command->set_option(context, option);
}

static bool has_metadata(const struct ctf_trace_set *set)
{
	for (size_t i = 0; i < set->count; i++) {
		if (set->traces[i]->metadata)
			return true;
	}
	return false;
}

static int open_traces(struct trace_input *input, char *const *paths)
{
	int64_t first;

	for (; *paths; paths++) {
		char *error = ctf_trace_set_add(&input->set, *paths);

		if (error)
			return fail_with(EXIT_FAILURE, error);
	}
	if (has_metadata(&input->set) && !selection_check(&input->selection, &input->set))
		return EXIT_FAILURE;
	first = input->begin || input->end ? ctf_first_time(&input->set) : 0;
	if (input->begin)
		moment_parse(input->begin, first, &input->range.begin);
	if (input->end)
		moment_parse(input->end, first, &input->range.end);
	if (input->range.begin > input->range.end)
		return fail_with(EXIT_USAGE, xstrdup("--begin is after --end; swap them"));
	return EXIT_SUCCESS;
}

static int open_baseline(struct trace_input *baseline, const struct pairs *options)
{
	char *paths[] = { (char *)pairs_find(options, "baseline"), NULL };
	char *error = NULL;
	int status;

	FOR_EACH_PAIR(option, options)
		error = error ?: set_option(NULL, NULL, baseline, option);
	status = fail_with(EXIT_USAGE, error) ?: open_traces(baseline, paths);
	if (status)
		say("so %s cannot be the baseline", paths[0]);
	return status;
}

static int check_and_run(const struct trace_command *command, void *context,
			 struct trace_input *input, const struct arguments *arguments)
{
	const char *name = arguments->command->name;
	char *error = NULL;
	int status;

	FOR_EACH_PAIR(option, &arguments->options)
		error = error ?: set_option(command, context, input, option);
	if (!error && (arguments->error || arguments->wants_help))
		return arguments_print_help_or_error(arguments);
	if (!error && !arguments->count)
		error = xformat("%s needs the directory of a trace; see `lttctf %s --help`", name,
				name);
	status = fail_with(EXIT_USAGE, error);
	if (!status && input->baseline)
		status = open_baseline(input->baseline, &arguments->options);
	if (!status && command->check_options)
		status = fail_with(EXIT_USAGE, command->check_options(context));
	status = status ?: open_traces(input, arguments->operands);
	if (status)
		return status;
	/* A closed pipe or a limit on file size then shows as a write that fails. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	return command->run(context, input);
}

static void free_input(struct trace_input *input)
{
	selection_free(&input->selection);
	ctf_trace_set_free(&input->set);
	arena_free(&input->arena);
}

int trace_command_run(const struct trace_command *command, void *context,
		      const struct arguments *arguments)
{
	struct trace_input baseline = { .range = CTF_ALL_TIME };
	struct trace_input input = {
		.range = CTF_ALL_TIME,
		.wants_json = pairs_find(&arguments->options, "json"),
		.baseline = pairs_find(&arguments->options, "baseline") ? &baseline : NULL,
	};
	int status = check_and_run(command, context, &input, arguments);

	free_input(&input);
	free_input(&baseline);
	return status;
}

void trace_input_note_problem(struct trace_input *input, const struct ctf_item *item)
{
	struct ctf_fault *fault;

	if (item->kind == CTF_ITEM_LOSS) {
		input->loss.discarded += item->loss.discarded;
		input->loss.overwritten += item->loss.overwritten;
		input->loss.packets += item->loss.packets;
	}
	if (item->kind != CTF_ITEM_FAULT || input->fault_count++ >= MAX_FAULTS_KEPT)
		return;
	input->faults =
		arena_extend(&input->arena, input->faults, input->kept_faults, sizeof(*fault));
	fault = &input->faults[input->kept_faults++];
	*fault = item->fault;
	fault->message = arena_text(&input->arena, fault->message, strlen(fault->message));
}

void trace_input_analyze(struct analysis *analysis, struct trace_input *input,
			 struct caveats *caveats, const int *error)
{
	struct progress progress = progress_start("reading", input->set.stream_bytes);
	const struct ctf_item *item;

	analysis->selection = &input->selection;
	analysis_start(analysis, &input->set, input->range);
	while (!*error && (item = analysis_next(analysis))) {
		if (item->kind != CTF_ITEM_EVENT)
			trace_input_note_problem(input, item);
		if (progress_is_due(&progress))
			progress_show(&progress, ctf_merge_progress(&analysis->merge));
	}
	progress_clear(&progress);
	caveats->loss = input->loss;
	caveats->faults = input->fault_count;
}

void trace_input_analyze_baseline(struct analysis *baseline, const struct analysis *other,
				  struct trace_input *input, struct caveats *caveats)
{
	baseline->symbols.directories = other->symbols.directories;
	baseline->symbols.directory_count = other->symbols.directory_count;
	baseline->grouping_field = other->grouping_field;
	baseline->top = other->top;
	baseline->suppressions = other->suppressions;
	baseline->ignores_leaks = other->ignores_leaks;
	trace_input_analyze(baseline, input->baseline, caveats, &(int){ 0 });
}

int trace_input_say_faults(const struct trace_input *input)
{
	bool is_damaged = false;

	for (size_t i = 0; i < input->kept_faults; i++) {
		const struct ctf_fault *fault = &input->faults[i];

		is_damaged |= !fault->may_be_intact;
		if (i < MAX_FAULTS_SHOWN && fault->line)
			say("%s:%u: %s", fault->path, fault->line, fault->message);
		else if (i < MAX_FAULTS_SHOWN)
			say("%s: offset %" PRIu64 ": %s", fault->path, fault->offset,
			    fault->message);
	}
	if (input->fault_count > MAX_FAULTS_SHOWN)
		say("%s faults in all; `lttctf check --json` lists them",
		    format_count(input->fault_count).text);
	if (is_damaged)
		say("the trace is damaged; `lttctf repair` sets the damage aside, so that any reader takes the rest");
	if (input->baseline && trace_input_say_faults(input->baseline))
		return EXIT_FAILURE;
	return input->fault_count ? EXIT_FAILURE : EXIT_SUCCESS;
}

bool terminal_has_colour(void)
{
	const char *no_color = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");

	return isatty(STDOUT_FILENO) && (!no_color || !*no_color) &&
	       (!terminal || strcmp(terminal, "dumb") != 0);
}
