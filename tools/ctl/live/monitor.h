/* What `top` and `metrics` share: a source of events, and the figures that are made of them. */
#ifndef LTTCTF_CTL_LIVE_MONITOR_H
#define LTTCTF_CTL_LIVE_MONITOR_H

#include "tools/ctl/live/source.h"
#include "tools/live/figures.h"

/* clang-format off */
#define MONITOR_OPTIONS \
	OPTION("event", 'e', "PATTERN", \
	       "only these events (default: all that `record` takes, and @cpu)", \
	       COMPLETE_PATTERN), \
	LIVE_OPTIONS
/* clang-format on */

/* Starts as { 0 }, with what the source needs. */
struct monitor {
	struct live_source source;
	struct figures figures;
};

/* `max_rows` applies unless the user gives --max-rows. Returns 0, or the exit status. */
int monitor_start(struct monitor *monitor, const struct arguments *arguments, size_t max_rows);

/* Says each warning that is new. */
void monitor_say_warnings(struct monitor *monitor);

/* Says what was lost, and returns the exit status. */
int monitor_finish(struct monitor *monitor);

#endif
