/* What the commands that read traces share: their options, their losses and their faults. */
#ifndef LTTCTF_CTL_TRACE_TRACE_INPUT_H
#define LTTCTF_CTL_TRACE_TRACE_INPUT_H

#include "tools/analysis/tables/report.h"
#include "tools/common/packet-options.h"
#include "tools/ctf/read/merge.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/filter/selection.h"

/* clang-format off */
#define SELECTION_OPTIONS \
	OPTION("event", 'e', "PATTERN", \
	       "only these events: a glob such as 'app:*' or a group such as\n" \
	       "@files; commas join, a leading ! excludes", COMPLETE_PATTERN), \
	OPTION("filter", 0, "EXPR", \
	       "only events for which this holds, as in 'fd == 3 && $tid != 7'"), \
	OPTION("begin", 0, "TIME", \
	       "from this time: +1.5s after the first event, 14:03:27.25,\n" \
	       "'2030-01-31 14:03:27', or seconds or nanoseconds since 1970"), \
	OPTION("end", 0, "TIME", "up to this time")

#define KEY_FILE_OPTION \
	OPTION("key-file", 0, "FILE", "the key of an encrypted trace", COMPLETE_FILE)

#define BASELINE_OPTION \
	OPTION("baseline", 0, "TRACE", "show the change from this earlier trace", COMPLETE_TRACE)

#define SYMBOLS_OPTION \
	OPTION("symbols", 0, "DIR", \
	       "also look here for binaries and debug files; may be repeated", \
	       COMPLETE_DIRECTORY)
/* clang-format on */

/* For the description of a command that calls trace_command_run(). */
#define TRACE_OPERANDS \
	.max_operands = INT_MAX, .operand_completion = COMPLETE_TRACE, .checks_values_first = true

struct trace_input {
	struct ctf_trace_set set;
	struct selection selection;
	struct ctf_range range;
	struct packet_options key;
	const char *begin;
	const char *end;
	bool wants_json;
	struct trace_input *baseline; /* of --baseline, with the same options; or NULL */

	/* What trace_input_note_problem() has seen. Only the first faults are kept. */
	struct ctf_loss loss;
	struct ctf_fault *faults;
	size_t kept_faults;
	uint64_t fault_count;
	struct arena arena;
};

/* Each gets the command's own `context`. The first two return NULL, or a message to free. */
struct trace_command {
	/* It gets each option but SELECTION_OPTIONS, --key-file and --json. */
	char *(*set_option)(void *context, const struct pair *option);
	char *(*check_options)(void *context); /* may be NULL */
	int (*run)(void *context, struct trace_input *input);
};

/* Applies the options in order, opens the traces and runs the command. Returns the exit status. */
int trace_command_run(const struct trace_command *command, void *context,
		      const struct arguments *arguments);

/* Counts a loss, or keeps a fault. */
void trace_input_note_problem(struct trace_input *input, const struct ctf_item *item);

/* Reads to the end, or until `*error` is set. Copies the losses and faults to `caveats`. */
void trace_input_analyze(struct analysis *analysis, struct trace_input *input,
			 struct caveats *caveats, const int *error);

/* The same for `input->baseline`. Its analysis takes the options of the other. */
void trace_input_analyze_baseline(struct analysis *baseline, const struct analysis *other,
				  struct trace_input *input, struct caveats *caveats);

/* Says the faults, if there were any, and returns the exit status for that. */
int trace_input_say_faults(const struct trace_input *input);

/* Whether standard output is a terminal, and the user has not turned colour off. */
bool terminal_has_colour(void);

#endif
