/* Parses a subcommand's command line by its description, and runs the subcommand. */
#ifndef LTTCTF_CTL_CLI_ARGUMENTS_H
#define LTTCTF_CTL_CLI_ARGUMENTS_H

#include <limits.h>

#include "tools/common/command-spec.h"
#include "tools/common/pairs.h"
#include "tools/ctl/cli/status.h"

#define SESSION_OPTION                                                                    \
	OPTION("session", 's', "NAME", "act on this session rather than the current one", \
	       COMPLETE_SESSION)

struct arguments {
	const struct command_spec *command;
	/* By long name and in order, up to --help or an error. One without a value has "yes". */
	struct pairs options;
	char **operands; /* NULL follows the last */
	int count;

	/* These two are only seen by a command that has `checks_values_first`. */
	char *error; /* the first */
	bool wants_help; /* before any error */

	/* These three are for PROGRAM_AFTER_DASHES. */
	char **program; /* NULL if there is no -- */
	int count_before_help;
	bool ends_with_operand;
};

/* `argv` starts with the subcommand's name. Returns the exit status. */
int command_parse_and_run(const struct command_spec *command, int argc, char **argv);

/* Answers `wants_help`, or else `error`. Returns the exit status. */
int arguments_print_help_or_error(const struct arguments *arguments);

/* Gets a session named as an operand or with -s, or NULL. Returns NULL, or a message to free. */
char *arguments_session(const struct arguments *arguments, const char **name);

#endif
