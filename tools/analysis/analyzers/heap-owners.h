/* Tells whose each block is that was never freed. It needs libc's file, but no debug data. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_HEAP_OWNERS_H
#define LTTCTF_ANALYSIS_ANALYZERS_HEAP_OWNERS_H

#include "tools/analysis/analyzers/heap.h"

enum heap_owner {
	OWNER_PROGRAM,
	OWNER_RUNTIME, /* libc, the loader or the C++ library keeps it for itself */
	OWNER_UNKNOWN, /* libc allocated it, but its file is missing or the stack ends inside it */
};

struct heap_owners {
	struct dictionary code; /* struct exported_code, by module */
	struct map unclosed_calls; /* the places that opened a library that is still open */
};

void heap_owners_start(struct heap_owners *owners, const struct heaps *heaps);
enum heap_owner heap_owner_of(struct heap_owners *owners, const struct leak *leak);
void heap_owners_free(struct heap_owners *owners);

#endif
