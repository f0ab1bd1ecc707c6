/* How an amount changed over a time whose length is not known beforehand, in bounded memory. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_SERIES_H
#define LTTCTF_ANALYSIS_ANALYZERS_SERIES_H

#include "tools/analysis/analyzers/heap.h"

/* Starts as { 0 }. Time is cut into at most 64 slices, which double in length as it goes on. */
struct series {
	struct slice *slices; /* those in which it changed */
	size_t count;
	size_t capacity;
	unsigned int shift; /* a slice lasts 2^shift ns */
};

/* In the order of concern. */
enum trend { TREND_STEADY, TREND_REPLACING, TREND_FELL, TREND_STEP, TREND_GROWING };

struct change {
	int64_t bytes;
	int64_t blocks;
};

struct extent {
	uint64_t ns; /* of the whole time */
	uint64_t busy_ns; /* after this the process was idle, which does not show that a leak is
			     over */
};

struct course {
	struct change whole;
	struct change late; /* from the slice that begins nearest to the middle */
	enum trend trend;
};

/* `ns` counts from the beginning. */
void series_add(struct series *series, uint64_t ns, struct amount change);
void series_merge(struct series *series, const struct series *other);

struct course series_course(const struct series *series, struct extent extent);

void series_free(struct series *series);

#endif
