#include "tools/ctl/trace/trace-input.h"

#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/common/units.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/cli/option-errors.h"
#include "tools/ctl/commands.h"
#include "tools/filter/moment.h"

#define MAX_FAULTS_KEPT 10000
#define MAX_FAULTS_SHOWN 20

static char *set_moment(const char **moment, const char *name)
{
	int64_t time;

	*moment = optarg;
	if (moment_parse(optarg, 0, &time))
		return NULL;
	return xformat("--%s cannot be \"%s\"; give a time such as " MOMENT_FORMS, name, optarg);
}

static char *take_option(const struct trace_command *command, void *own, struct trace_input *input,
			 int code)
{
	switch (code) {
	case 'e':
		return pattern_list_add(&input->selection.patterns, optarg);
	case OPTION_FILTER:
		return filter_add(&input->selection.filter, optarg);
	case OPTION_BEGIN:
		return set_moment(&input->begin, "begin");
	case OPTION_END:
		return set_moment(&input->end, "end");
	case OPTION_JSON:
		input->wants_json = true;
		return NULL;
	case OPTION_KEY_FILE:
		input->set.key = input->key.key;
		return packet_options_read_key(&input->key, optarg);
	default:
		return command->take_option(own, code, optarg);
	}
}

static bool has_metadata(const struct ctf_trace_set *set)
{
	for (size_t i = 0; i < set->count; i++) {
		if (set->traces[i]->metadata)
			return true;
	}
	return false;
}

static int open_and_run(const struct trace_command *command, void *own, struct trace_input *input,
			char **paths)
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
	/* A closed pipe or a limit on file size then shows as a write that fails. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	return command->run(own, input);
}

static int parse_and_run(const struct trace_command *command, void *own, struct trace_input *input,
			 int argc, char **argv)
{
	char *error = NULL;
	int code;

	while (!error && (code = getopt_long(argc, argv, command->short_options, command->options,
					     NULL)) != -1) {
		if (code == 'h') {
			fputs(command->help, stdout);
			return flush_output();
		}
		if (code == '?' || code == ':')
			error = misuse_describe(command->name, command->options, code, argv);
		else
			error = take_option(command, own, input, code);
	}
	if (!error && optind == argc)
		error = xformat("%s needs the directory of a trace; see `lttctf %s --help`",
				command->name, command->name);
	if (!error && command->check_options)
		error = command->check_options(own);
	return error ? fail_with(EXIT_USAGE, error) :
		       open_and_run(command, own, input, argv + optind);
}

int trace_command_run(const struct trace_command *command, void *own, int argc, char **argv)
{
	struct trace_input input = { .range = CTF_ALL_TIME };
	int status = parse_and_run(command, own, &input, argc, argv);

	selection_free(&input.selection);
	ctf_trace_set_free(&input.set);
	arena_free(&input.arena);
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

int trace_input_say_faults(const struct trace_input *input)
{
	bool is_damaged = false;

	for (size_t i = 0; i < input->kept_faults; i++) {
		const struct ctf_fault *fault = &input->faults[i];

		is_damaged |= !fault->may_be_ours;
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
	return input->fault_count ? EXIT_FAILURE : EXIT_SUCCESS;
}

bool terminal_has_colour(void)
{
	const char *no_color = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");

	return isatty(STDOUT_FILENO) && (!no_color || !*no_color) &&
	       (!terminal || strcmp(terminal, "dumb") != 0);
}
