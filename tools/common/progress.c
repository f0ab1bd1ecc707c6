#include "tools/common/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "tools/common/units.h"

#define FIRST_DELAY_NS 500000000
#define INTERVAL_NS 200000000
#define CLEAR_LINE "\r\033[K"

struct progress progress_start(const char *activity, uint64_t total)
{
	return (struct progress){ .activity = total && isatty(STDERR_FILENO) ? activity : NULL,
				  .total = total,
				  .next_ns = lttctf_clock_ns(CLOCK_MONOTONIC_COARSE) +
					     FIRST_DELAY_NS };
}

bool progress_may_show(struct progress *progress)
{
	return lttctf_clock_ns(CLOCK_MONOTONIC_COARSE) >= progress->next_ns;
}

void progress_show(struct progress *progress, uint64_t done)
{
	fprintf(stderr, CLEAR_LINE "lttctf: %s, %.0f%% of %s", progress->activity,
		100.0 * (double)done / (double)progress->total, format_size(progress->total).text);
	progress->next_ns = lttctf_clock_ns(CLOCK_MONOTONIC_COARSE) + INTERVAL_NS;
	progress->is_shown = true;
}

void progress_clear(struct progress *progress)
{
	if (progress->is_shown)
		fputs(CLEAR_LINE, stderr);
	progress->is_shown = false;
}
