/* A point in time as a user types it. Some forms count from the trace's first event. */
#ifndef LTTCTF_FILTER_TIME_PARSE_H
#define LTTCTF_FILTER_TIME_PARSE_H

#include <stdbool.h>
#include <stdint.h>

#define MOMENT_FORMS "+1.5s, 14:03:27.25, '2030-01-31 14:03:27' or a time_ns from --json"

/* Gives nanoseconds since the epoch. Whether the text is valid does not depend on `first`. */
bool moment_parse(const char *text, int64_t first, int64_t *time);

#endif
