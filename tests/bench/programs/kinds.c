/* Emits, in turn, as many kinds of event as its last argument says. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include <lttctf/lttctf.h>

#include "tests/bench/programs/timing.h"

#define MAX_KINDS 10000

static struct lttctf_tracepoint *kinds[MAX_KINDS];
static long kind_count;

static void emit(uint64_t first, uint64_t count)
{
	long kind = 0;

	for (uint64_t turn = first; turn < first + count; turn++) {
		const struct lttctf_field_value values[] = { { .as.natural = (uint32_t)turn },
							     { .as.natural = turn } };

		lttctf_record(kinds[kind], values, 2);
		kind = kind + 1 < kind_count ? kind + 1 : 0;
	}
}

int main(int argc, char **argv)
{
	static const struct lttctf_field_spec fields[] = {
		{ .name = "narrow", .type = LTTCTF_TYPE_UINT32 },
		{ .name = "wide", .type = LTTCTF_TYPE_UINT64 }
	};

	kind_count = strtol(argv[argc - 1], NULL, 10);
	if (kind_count < 1 || kind_count > MAX_KINDS)
		errx(2, "the last argument is a count of kinds, up to %d", MAX_KINDS);
	for (long kind = 0; kind < kind_count; kind++) {
		char name[32];

		snprintf(name, sizeof(name), "bench:kind%ld", kind);
		if (lttctf_declare(&kinds[kind], name, LTTCTF_LEVEL_DEBUG, fields, 2) < 0)
			errx(1, "cannot declare %s", name);
	}
	return bench_main(argc - 1, argv, emit);
}
