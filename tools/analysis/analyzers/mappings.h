/*
 * Follows what each process maps with libc's mmap(), mremap() and sbrk(). A mapping counts only
 * the pages that can be accessed, so address space that is merely reserved adds nothing.
 */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_MAPPINGS_H
#define LTTCTF_ANALYSIS_ANALYZERS_MAPPINGS_H

#include "tools/analysis/analyzers/heap.h"

#define MAPPING_PATTERNS "libc:mmap,libc:mremap*,libc:munmap,libc:mprotect,libc:sbrk"

/* What one stack mapped in one process. */
struct mapping_site {
	const struct process *process;
	const struct stack *stack;
	enum memory_type type;
	bool is_allocators; /* it holds blocks of the heap, and so must not be counted again */
	struct amount mapped;
	struct amount live; /* it stays as it was at the end of the process */
	uint64_t peak_bytes;
	void *watched;
};

struct mappings {
	struct analysis *analysis;
	struct heaps *heaps;
	struct dictionary sites;
	struct memory_watcher watcher;
	uint64_t reserved_bytes; /* at the ends of the processes */
	bool has_unmaps;
};

/* It adds heap_analyzer. */
extern const struct analyzer mapping_analyzer;

/* "anonymous", "shared" or "file"; NULL for the heap. */
const char *memory_type_name(enum memory_type type);

#define NO_MAPPINGS "the trace has no calls of mmap"

/* False if the trace has none, and may have none because they were not recorded. */
bool mappings_are_known(const struct mappings *mappings, const struct report *report);

/* As heap_check(), for a report that has an answer if there are only mappings. */
bool mappings_check(const struct mappings *mappings, struct report *report);

#endif
