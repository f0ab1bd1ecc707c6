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

#define MOST_FAULTS_KEPT 10000
#define MOST_FAULTS_SAID 20

static char *take_moment(const char **moment, const char *name)
{
	int64_t time;

	*moment = optarg;
	if (moment_parse(optarg, 0, &time))
		return NULL;
	return xformat("--%s cannot be \"%s\"; give a time such as " MOMENT_FORMS, name, optarg);
}

static char *take_option(const struct reading_command *command, void *own, struct reading *reading,
			 int code)
{
	switch (code) {
	case 'e':
		return pattern_list_add(&reading->selection.patterns, optarg);
	case OPTION_FILTER:
		return filter_add(&reading->selection.filter, optarg);
	case OPTION_BEGIN:
		return take_moment(&reading->begin, "begin");
	case OPTION_END:
		return take_moment(&reading->end, "end");
	case OPTION_JSON:
		reading->wants_json = true;
		return NULL;
	case OPTION_KEY_FILE:
		reading->set.key = reading->key.key;
		return packet_options_read_key(&reading->key, optarg);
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

static int open_and_run(const struct reading_command *command, void *own, struct reading *reading,
			char **paths)
{
	int64_t first;

	for (; *paths; paths++) {
		char *error = ctf_trace_set_add(&reading->set, *paths);

		if (error)
			return fail_with(EXIT_FAILURE, error);
	}
	if (has_metadata(&reading->set) && !selection_check(&reading->selection, &reading->set))
		return EXIT_FAILURE;
	first = reading->begin || reading->end ? ctf_first_time(&reading->set) : 0;
	if (reading->begin)
		moment_parse(reading->begin, first, &reading->range.begin);
	if (reading->end)
		moment_parse(reading->end, first, &reading->range.end);
	if (reading->range.begin > reading->range.end)
		return fail_with(EXIT_USAGE, xstrdup("--begin is after --end; swap them"));
	/* A closed pipe or a limit on file size then shows as a write that fails. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	return command->run(own, reading);
}

static int parse_and_run(const struct reading_command *command, void *own, struct reading *reading,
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
			error = take_option(command, own, reading, code);
	}
	if (!error && optind == argc)
		error = xformat("%s needs the directory of a trace; see `lttctf %s --help`",
				command->name, command->name);
	if (!error && command->check_options)
		error = command->check_options(own);
	return error ? fail_with(EXIT_USAGE, error) :
		       open_and_run(command, own, reading, argv + optind);
}

int reading_main(const struct reading_command *command, void *own, int argc, char **argv)
{
	struct reading reading = { .range = CTF_ALL_TIME };
	int status = parse_and_run(command, own, &reading, argc, argv);

	selection_free(&reading.selection);
	ctf_trace_set_free(&reading.set);
	arena_free(&reading.arena);
	return status;
}

void reading_note(struct reading *reading, const struct ctf_item *item)
{
	struct ctf_fault *fault;

	if (item->kind == CTF_ITEM_LOSS) {
		reading->loss.discarded += item->loss.discarded;
		reading->loss.overwritten += item->loss.overwritten;
		reading->loss.packets += item->loss.packets;
	}
	if (item->kind != CTF_ITEM_FAULT || reading->fault_count++ >= MOST_FAULTS_KEPT)
		return;
	reading->faults = arena_extend(&reading->arena, reading->faults, reading->kept_faults,
				       sizeof(*fault));
	fault = &reading->faults[reading->kept_faults++];
	*fault = item->fault;
	fault->message = arena_text(&reading->arena, fault->message, strlen(fault->message));
}

int reading_say_faults(const struct reading *reading)
{
	bool is_damaged = false;

	for (size_t i = 0; i < reading->kept_faults; i++) {
		const struct ctf_fault *fault = &reading->faults[i];

		is_damaged |= !fault->may_be_ours;
		if (i < MOST_FAULTS_SAID && fault->line)
			say("%s:%u: %s", fault->path, fault->line, fault->message);
		else if (i < MOST_FAULTS_SAID)
			say("%s: offset %" PRIu64 ": %s", fault->path, fault->offset,
			    fault->message);
	}
	if (reading->fault_count > MOST_FAULTS_SAID)
		say("%s faults in all; `lttctf check --json` lists them",
		    format_count(reading->fault_count).text);
	if (is_damaged)
		say("the trace is damaged; `lttctf repair` sets the damage aside, so that any reader takes the rest");
	return reading->fault_count ? EXIT_FAILURE : EXIT_SUCCESS;
}

bool terminal_has_colour(void)
{
	const char *refusal = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");

	return isatty(STDOUT_FILENO) && (!refusal || !*refusal) &&
	       (!terminal || strcmp(terminal, "dumb") != 0);
}
