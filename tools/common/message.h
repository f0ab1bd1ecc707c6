/* Messages to the user. */
#ifndef LTTCTF_COMMON_MESSAGE_H
#define LTTCTF_COMMON_MESSAGE_H

#include <stdbool.h>

/* Writes one line to standard error. Nothing in the arguments can act on the terminal. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Advice for an errno value that comes from a resource limit, or else `otherwise`. */
const char *advice_for(int error, const char *otherwise);

/* If set, say() writes only the lines for which this returns true. */
extern bool (*say_filter)(const char *line);

/* A line on standard output, for a script to use. On a terminal it is made safe. */
void print_path(const char *path);

#endif
