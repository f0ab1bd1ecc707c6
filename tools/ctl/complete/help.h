/* Reads a subcommand's syntax from its --help, so that completion needs no second list of it. */
#ifndef LTTCTF_CTL_COMPLETE_HELP_H
#define LTTCTF_CTL_COMPLETE_HELP_H

#include <stddef.h>

#include "tools/ctl/commands.h"

struct help_option {
	char letter; /* or 0 */
	char flag[32]; /* such as "--output" */
	char value[32]; /* such as "DIR"; empty if it takes none */
};

struct help {
	char *usage; /* the first paragraph */
	struct help_option *options;
	size_t count;
	size_t capacity;
};

struct help help_read(const struct command *command);
void help_free(struct help *help);

/* For a word such as -o, --output or --output=trace. NULL if there is none. */
const struct help_option *help_find(const struct help *help, const char *word);

#endif
