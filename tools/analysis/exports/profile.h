/* A tree of frames with a weight on each, made from a table of a report. */
#ifndef LTTCTF_ANALYSIS_EXPORTS_PROFILE_H
#define LTTCTF_ANALYSIS_EXPORTS_PROFILE_H

#include "tools/analysis/exports/export.h"

struct weight {
	const char *name;
	const char *title;
	const char *unit; /* as pprof names it */
	const struct report_kind *kind;
	const char *table;
	const char *column;
};

/* { 0 } follows the last. */
extern const struct weight weights[];
/* What a profile shows if no weight is telling. */
#define LAST_RESORT_WEIGHT (&weights[1])
#define WEIGHT_NAMES \
	"time, allocated, allocations, leaked, peak, growth, temporary, mapped, waited or cpu"

struct profile_node {
	struct profile_node *parent; /* NULL for a root */
	const char *function;
	const char *file; /* may be NULL */
	unsigned int line;
	uint64_t self;
	uint64_t total;
	uint64_t self_before; /* these two are of the baseline */
	uint64_t total_before;
};

struct profile {
	const struct weight *weight;
	bool has_lines; /* and full names; without them, calls from one function are merged */
	bool has_short_names; /* even so */
	struct dictionary nodes; /* each after its parent */
	struct dictionary texts;
	uint64_t total;
	uint64_t total_before;
	bool lacks_baseline; /* there is one, but it has not the events for this weight */
	bool is_informative; /* it has a stack, or a span of the program's own */
};

/* The profile starts with its first two members. */
void profile_fill(struct profile *profile, struct exporter *exporter);
void profile_free(struct profile *profile);

/* For a format that writes one profile: adds the analyzers that it may need. */
char *profile_start(struct exporter *exporter);

/* Makes the chosen one, or the first that is telling. Returns NULL, or a message to free. */
char *profile_make(struct profile *profile, struct exporter *exporter);

#endif
