/* Looks up what a scan found at an address of the heap. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_BLOCK_KINDS_H
#define LTTCTF_ANALYSIS_ANALYZERS_BLOCK_KINDS_H

#include "tools/ctf/model/block-kind.h"
#include "tools/ctf/read/facts.h"

/* The caller frees `steps`. */
struct block_kinds {
	struct kind_step {
		uint64_t address; /* from which the kind holds */
		enum block_kind kind;
	} * steps;
	size_t count;
};

/* Everything is unknown if the scan's facts are damaged. */
struct block_kinds block_kinds_of(const struct ctf_scan *scan);

enum block_kind block_kind_at(const struct block_kinds *kinds, uint64_t address);

/* As in JSON. */
const char *block_kind_name(enum block_kind kind);

static inline bool block_kind_is_lost(enum block_kind kind)
{
	return kind == BLOCK_LOST || kind == BLOCK_INDIRECT;
}

#endif
