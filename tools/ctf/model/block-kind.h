/* What a scan of memory says of a block of the heap. The classes are valgrind's. */
#ifndef LTTCTF_CTF_MODEL_BLOCK_KIND_H
#define LTTCTF_CTF_MODEL_BLOCK_KIND_H

#include <stdbool.h>

/* From the worst to the best. */
enum block_kind {
	BLOCK_LOST, /* no pointer leads to it */
	BLOCK_INDIRECT, /* only pointers in lost blocks do */
	BLOCK_POSSIBLE, /* only by way of a pointer into the middle of a block */
	BLOCK_UNKNOWN,
	BLOCK_REACHABLE,
	BLOCK_KIND_COUNT
};

/* Each kind's letter in the fact `heap`. None is a hexadecimal digit. */
#define BLOCK_KIND_LETTERS "lipur"

/* In place of such a letter, it starts a link from one lost block to another. */
#define BLOCK_LINK_LETTER '>'

static inline bool block_kind_is_lost(enum block_kind kind)
{
	return kind == BLOCK_LOST || kind == BLOCK_INDIRECT;
}

#endif
