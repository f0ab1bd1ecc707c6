/* Our own copy of the shim, and whether another process can load it by its path. */
#ifndef LTTCTF_ATTACH_SHIM_FILE_H
#define LTTCTF_ATTACH_SHIM_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tools/common/buffer.h"

#define SHIM_ENTRY "lttctf_attach"

struct shim_file {
	char *path; /* with no symbolic link */
	struct buffer image; /* as much of the file as the loader reads */
	size_t names_size; /* of the first segment, which holds the names of symbols */
};

/* Returns 0 or a negative errno value. */
int shim_file_open(struct shim_file *file, const char *path);
void shim_file_close(struct shim_file *file);

/* The N of the latest GLIBC_2.N that it needs. */
unsigned int shim_file_glibc_minor(const struct shim_file *file);

/* Whether the path leads this thread to the same file, where it may be executed. */
bool shim_path_is_shared(const char *path, int32_t tid);

/* The same, and whether the thread's user may read it. */
bool shim_file_is_visible(const struct shim_file *file, int32_t tid, uint32_t uid);

/* Why the thread could not load a copy from a memfd, in words that follow "since"; or NULL. */
const char *shim_file_memfd_obstacle(const struct shim_file *file, int32_t tid);

#endif
