/* The line that sums up a trace: its events, losses and size. */
#ifndef LTTCTF_CTL_CLI_SUMMARY_LINE_H
#define LTTCTF_CTL_CLI_SUMMARY_LINE_H

#include "tools/common/pairs.h"

/* Prints `before`, the count, and the noun in the singular or the plural. */
void print_count(FILE *out, const char *before, uint64_t count, const char *one, const char *many);

/*
 * Says the reply's counts after the prefix. `directory` is NULL if the trace went through a pipe.
 * With `suggests_next` it adds the command that shows the trace.
 */
void summary_line_say(const char *prefix, const struct pairs *reply, const char *directory,
		      bool suggests_next);

/* The same for each session of a reply, which has just become `state`. */
void summary_line_say_sessions(const struct pairs *reply, const char *state);

#endif
