#include "tools/symbols/generated.h"

#include "tools/ctf/model/bits.h"

/* A runtime uses an address again once it has dropped the code that was there. */
#define MAX_OVERLAPPING 256

void generated_code_add(struct generated_code *code, struct arena *arena,
			struct generated_symbol symbol)
{
	symbol.order = code->count;
	code->symbols = arena_extend(arena, code->symbols, code->count, sizeof(symbol));
	code->symbols[code->count++] = symbol;
	code->is_sorted = false;
}

static int compare_starts(const void *left, const void *right)
{
	const struct generated_symbol *one = left;
	const struct generated_symbol *other = right;

	return ctf_compare(one->start, other->start);
}

static bool is_better(const struct generated_symbol *one, const struct generated_symbol *other,
		      int64_t time)
{
	if ((one->time <= time) != (other->time <= time))
		return one->time <= time;
	return (one->order > other->order) == (one->time <= time);
}

const char *generated_code_name(struct generated_code *code, uint64_t address, int64_t time)
{
	const struct generated_symbol *best = NULL;
	size_t after = 0;

	if (code->count && !code->is_sorted)
		qsort(code->symbols, code->count, sizeof(*code->symbols), compare_starts);
	code->is_sorted = true;
	for (size_t end = code->count; after < end;) {
		size_t middle = after + (end - after) / 2;

		if (code->symbols[middle].start <= address)
			after = middle + 1;
		else
			end = middle;
	}
	for (size_t back = 1; back <= after && back <= MAX_OVERLAPPING; back++) {
		const struct generated_symbol *symbol = &code->symbols[after - back];

		if (address - symbol->start < symbol->size &&
		    (!best || is_better(symbol, best, time)))
			best = symbol;
	}
	return best ? best->name : NULL;
}
