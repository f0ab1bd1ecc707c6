/* Looks up what a scan found at an address of the heap. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_BLOCK_KINDS_H
#define LTTCTF_ANALYSIS_ANALYZERS_BLOCK_KINDS_H

#include "tools/common/map.h"
#include "tools/ctf/model/block-kind.h"
#include "tools/ctf/read/facts.h"

struct block_kinds {
	struct kind_step {
		uint64_t address; /* from which the kind holds */
		enum block_kind kind;
	} * steps;
	size_t count;
	struct block_link {
		uint64_t from;
		uint64_t to;
	} * links; /* among lost blocks, in the order of `from` */
	size_t link_count;
};

/* Everything is unknown if the scan's facts are damaged. */
struct block_kinds block_kinds_of(const struct ctf_scan *scan);

void block_kinds_free(struct block_kinds *kinds);

enum block_kind block_kind_at(const struct block_kinds *kinds, uint64_t address);

/* `values` has a pointer for some addresses. Each block that they lead to gets one of those. */
void block_kinds_spread(const struct block_kinds *kinds, struct map *values);

/* As in JSON. */
const char *block_kind_name(enum block_kind kind);

#endif
