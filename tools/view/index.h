/*
 * Every mark of a timeline, in a temporary file. Marks that share a row make a track, which is
 * stored in blocks. Memory holds only a summary of each block, and that is enough to draw a block
 * that is a few pixels wide.
 */
#ifndef LTTCTF_VIEW_INDEX_H
#define LTTCTF_VIEW_INDEX_H

#include "tools/analysis/exports/timeline.h"

struct indexed_type {
	struct mark_type type;
	struct mark_track *track;
	uint64_t scratch; /* for one query */
};

struct mark_block {
	int64_t begin;
	int64_t end;
	uint64_t offset;
	uint32_t size;
	uint32_t count;
	uint64_t longest_ns;
	const struct indexed_type *longest;
	double highest; /* level */
	double last;
};

/* Its blocks are in order of time, unless its marks overlap. */
struct mark_track {
	const struct lane *lane;
	enum mark_kind kind; /* MARK_SPAN for the unfinished too */
	struct mark_block *blocks;
	size_t count;
	size_t capacity;
	struct mark_block open;
	struct buffer pending; /* the marks of `open` */
	int64_t last_time;
	bool may_match; /* for one query */
};

/* Starts with its first member, an empty file that it takes over. */
struct mark_index {
	int fd;
	int error; /* the errno value of a write or a read that failed */
	struct dictionary types;
	struct dictionary tracks;
	struct buffer out;
	uint64_t size; /* of the file, with `out` */
	size_t pending_capacity;
	struct buffer in;
};

/* Takes the marks of this timeline, until the finish. */
void mark_index_start(struct mark_index *index, struct timeline *timeline);
void mark_index_finish(struct mark_index *index);
void mark_index_free(struct mark_index *index);

/* There is one reader at a time, and a mark's fields last as long as it does. */
struct mark_reader {
	const struct mark_index *index;
	const char *at;
	const char *end;
	struct indexed_type *type; /* of `mark` */
	struct mark mark;
};

struct mark_reader mark_index_read(struct mark_index *index, const struct mark_block *block);
bool mark_reader_next(struct mark_reader *reader);

#endif
