/* Follows how the memory of each stack, and each process's resident size, change over the range. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_GROWTH_H
#define LTTCTF_ANALYSIS_ANALYZERS_GROWTH_H

#include "tools/analysis/analyzers/mappings.h"
#include "tools/analysis/analyzers/series.h"

/* What one stack holds in one process. */
struct holding {
	const struct stack *stack;
	enum memory_type type;
	struct amount held;
	struct series series;
	bool has_grown; /* at some time in the range */
	bool has_freed;
	const struct stack *freed_at; /* the latest time */
	int64_t in_older_places; /* blocks at the addresses of older ones */
	/* These are set at the end of the process. */
	struct course course;
	uint64_t replaced_bytes; /* what was taken off its growth for replacing older blocks */
	uint64_t stack_count; /* more if others were merged into it, and 0 for those */
};

/* The releases of blocks, or of mappings, that are older than the trace. Their sizes are unknown.
 */
struct older_releases {
	struct map addresses;
	struct map stacks;
	struct series series;
};

struct resident_size {
	uint64_t own; /* anonymous, whether in RAM or in swap */
	uint64_t other; /* of files and shared memory, which includes the tracer's buffers */
	uint64_t traced; /* what the heap and the private anonymous mappings held then */
};

struct process_growth {
	const struct process *process;
	int64_t begin; /* of the process or of the range */
	struct extent extent;
	bool is_selected;
	struct holding **holdings;
	size_t count;
	size_t capacity;
	struct older_releases older[2]; /* of the heap, and of mappings */
	uint64_t traced;
	uint64_t peak; /* of `traced` */
	int64_t peak_time;
	uint64_t resident_count; /* of its sizes, from the last before the range */
	struct resident_size first_resident;
	struct resident_size last_resident;
	struct series resident_series;
	/* These are set at its end. */
	struct course resident;
	bool has_released_older;
	uint64_t unmatched_late; /* older ones that no stack replaced, in the later half */
	uint64_t replaced_bytes; /* of `traced` */
};

struct growth {
	struct analysis *analysis;
	struct mappings *mappings;
};

/* Each process that has any of its events gets a struct process_growth, in PROCESS_GROWTH. */
extern const struct analyzer growth_analyzer;

/* Makes one holding of the stacks that take turns at filling a cache. */
void growth_merge_caches(struct process_growth *growth);

/* Takes away the growth of the holdings that only replaced what is older than the trace. */
void growth_discount_replacements(struct process_growth *growth, bool of_mappings);

#endif
