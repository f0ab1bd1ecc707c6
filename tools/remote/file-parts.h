/* Reads parts of a file for liblttctf/shared/usdt-file.h. Its owner may cut it short meanwhile. */
#ifndef LTTCTF_REMOTE_FILE_PARTS_H
#define LTTCTF_REMOTE_FILE_PARTS_H

#include "liblttctf/shared/usdt-file.h"
#include "tools/common/arena.h"

/* Starts with its first member. Free the arena at the end. */
struct file_parts {
	int fd;
	uint64_t total;
	struct arena arena;
};

/* The context is a struct file_parts. */
const void *file_parts_load(void *context, uint64_t offset, uint64_t size);

/* All of them, in the arena of the file's context. */
struct lttctf_usdt_site *file_parts_usdt_sites(struct lttctf_usdt_file *file, size_t *count);

#endif
