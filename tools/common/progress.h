/* A percentage on standard error, if that is a terminal and the work takes long enough. */
#ifndef LTTCTF_COMMON_PROGRESS_H
#define LTTCTF_COMMON_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
	const char *activity; /* NULL to show nothing */
	uint64_t total;
	uint64_t next_ns;
	unsigned int calls;
	bool is_shown;
};

struct progress progress_start(const char *activity, uint64_t total);

bool progress_may_show(struct progress *progress);

/* Cheap enough to call for each event. */
static inline bool progress_is_due(struct progress *progress)
{
	return progress->activity && ++progress->calls % 256 == 0 && progress_may_show(progress);
}

void progress_show(struct progress *progress, uint64_t done);
void progress_clear(struct progress *progress);

#endif
