/* What the commands that read traces share: their options, their losses and their faults. */
#ifndef LTTCTF_CTL_TRACE_TRACE_INPUT_H
#define LTTCTF_CTL_TRACE_TRACE_INPUT_H

#include <getopt.h>

#include "tools/common/packet-options.h"
#include "tools/ctf/read/merge.h"
#include "tools/filter/selection.h"

/* Codes for options that are handled here. A command's own are letters, or follow these. */
enum { OPTION_KEY_FILE = 256, OPTION_FILTER, OPTION_BEGIN, OPTION_END, OPTION_JSON, OPTION_OWN };

/* clang-format off */
#define READING_OPTIONS \
	{ "key-file", required_argument, NULL, OPTION_KEY_FILE }, \
	{ "help", no_argument, NULL, 'h' }
#define SELECTING_OPTIONS \
	{ "event", required_argument, NULL, 'e' }, \
	{ "filter", required_argument, NULL, OPTION_FILTER }, \
	{ "begin", required_argument, NULL, OPTION_BEGIN }, \
	{ "end", required_argument, NULL, OPTION_END }
#define SELECTING_HELP \
	"  -e, --event PATTERN     only these events: a glob such as 'app:*' or a group such as\n" \
	"                          @files; commas join, a leading ! excludes\n" \
	"      --filter EXPR       only events for which this holds, as in 'fd == 3 && $tid != 7'\n" \
	"      --begin TIME        from this time: +1.5s after the first event, 14:03:27.25,\n" \
	"                          '2030-01-31 14:03:27', or seconds or nanoseconds since 1970\n" \
	"      --end TIME          up to this time\n"
#define SYMBOLS_HELP \
	"      --symbols DIR       also look here for binaries and debug files; may be repeated\n"
/* clang-format on */

struct trace_input;

struct trace_command {
	const char *name;
	const char *help;
	const char *short_options; /* starting with a colon */
	const struct option *options;
	/* For the command's own options. These return NULL, or a message to free. */
	char *(*take_option)(void *own, int code, const char *value);
	char *(*check_options)(void *own);
	int (*run)(void *own, struct trace_input *input);
};

struct trace_input {
	struct ctf_trace_set set;
	struct selection selection;
	struct ctf_range range;
	struct packet_options key;
	const char *begin;
	const char *end;
	bool wants_json;

	/* What trace_input_note_problem() has seen. Only the first faults are kept. */
	struct ctf_loss loss;
	struct ctf_fault *faults;
	size_t kept_faults;
	uint64_t fault_count;
	struct arena arena;
};

/* Reads the arguments, opens the traces and runs the command. Returns the exit status. */
int trace_command_run(const struct trace_command *command, void *own, int argc, char **argv);

/* Takes a loss or a fault. */
void trace_input_note_problem(struct trace_input *input, const struct ctf_item *item);

/* Says the faults, if there were any, and returns the exit status for that. */
int trace_input_say_faults(const struct trace_input *input);

/* Whether standard output is a terminal, and the user has not asked for none. */
bool terminal_has_colour(void);

#endif
