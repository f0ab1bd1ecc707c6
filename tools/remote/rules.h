/* Finds how to get from a frame to its caller's, in .eh_frame or in Go's table, and caches it. */
#ifndef LTTCTF_REMOTE_RULES_H
#define LTTCTF_REMOTE_RULES_H

#include "liblttctf/shared/cfi/program.h"
#include "tools/remote/file.h"

/* All addresses here are the file's own. */
struct rule {
	struct frame_rule frame;
	uint64_t function_start; /* 0 if no table knows the function */
	uint64_t function_size;
	uint64_t entry; /* in .eh_frame, if libunwind may be given it; or 0 */
};

struct table_copy {
	uint8_t *bytes;
	uint64_t address;
	size_t size;
};

struct rule rule_at(struct remote_file *file, uint64_t address);

/* The file's .eh_frame. rule_at() must have been called. */
const struct table_copy *rule_entries(const struct remote_file *file);

#endif
