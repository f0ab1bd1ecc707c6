/* The names that the lttctf:symbol events of one image give to generated code. */
#ifndef LTTCTF_SYMBOLS_GENERATED_H
#define LTTCTF_SYMBOLS_GENERATED_H

#include "tools/symbols/types.h"

struct generated_symbol {
	uint64_t start;
	uint64_t size;
	int64_t time;
	const char *name;
	size_t order; /* in the journal */
};

/* Starts as { 0 }. */
struct generated_code {
	struct generated_symbol *symbols;
	size_t count;
	bool is_sorted;
};

void generated_code_add(struct generated_code *code, struct arena *arena,
			struct generated_symbol symbol);

/* The latest name up to that time, or else the first after it; or NULL. */
const char *generated_code_name(struct generated_code *code, uint64_t address, int64_t time);

#endif
