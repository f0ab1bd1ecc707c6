/* File operations that retry, or that either complete or change nothing. */
#ifndef LTTCTF_COMMON_IO_H
#define LTTCTF_COMMON_IO_H

#include <stddef.h>
#include <stdint.h>

#include "tools/common/buffer.h"

/* These return 0 or a negative errno value. */
int write_all(int fd, const void *data, size_t size);
int write_all_at(int fd, const void *data, size_t size, uint64_t offset);

/* Appends the rest of the file. -EFBIG means that there is more than `max_size`. */
int read_all(int fd, struct buffer *out, size_t max_size);

/* From the working directory, with no link followed. The caller frees it. */
char *absolute_path(const char *path);

/* The first of NAME, NAME.2, NAME.3 and so on that is not in use. The caller frees it. */
char *unused_file_name(int directory, const char *name);

/* A reader sees the old content or the new, never part of either. */
int replace_file(int directory, const char *name, const void *data, size_t size);

/* Adds all of the data or none, since readers refuse a file that ends in half of something. */
int append_to_file(int directory, const char *name, const void *data, size_t size);

/* Closes the descriptors from `first` to `last`, also where the kernel lacks close_range. */
void close_fds(unsigned int first, unsigned int last);

#endif
