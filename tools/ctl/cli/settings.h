/* Turns a command line into a session's settings (tools/protocol/session-options.h). */
#ifndef LTTCTF_CTL_CLI_SETTINGS_H
#define LTTCTF_CTL_CLI_SETTINGS_H

#include "tools/ctl/cli/arguments.h"
#include "tools/protocol/session-options.h"

void settings_add_setup(struct pairs *settings, const struct pairs *options);

/*
 * Adds a rule for the patterns, if there are any, and then the triggers. A qualifier belongs to the
 * trigger before it, or else to the patterns. `implied` is a pattern that the user did not type.
 */
void settings_add_rules(struct pairs *settings, const struct pairs *options, const char *patterns,
			const char *implied);

/* Joins the operands and each -e with commas, for the caller to free. NULL if there are none. */
char *settings_join_patterns(const struct pairs *options, char **operands, int count);

/* Returns NULL, or a message for the caller to free. */
char *settings_check(const struct pairs *settings, enum lttctf_on_full on_full);

/* The daemon has another working directory. `output` may be NULL. */
void settings_make_paths_absolute(struct pairs *settings, const char *output);

#endif
