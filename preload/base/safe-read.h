/* Reads what arguments point to. A bad pointer gives EFAULT untraced, so it may not crash. */
#ifndef LTTCTF_PRELOAD_BASE_SAFE_READ_H
#define LTTCTF_PRELOAD_BASE_SAFE_READ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/time.h>
#include <time.h>

bool peek_is_readable(const void *start, size_t size);

/* The string itself if it is NULL or can be read to its end, or else words that say so. */
const char *peek_string(const char *string);

/* Whether the list, up to its NULL, and all its strings can be read. NULL is an empty list. */
bool peek_is_string_array(char *const *strings);

/* -1 for NULL or a bad pointer. Too large a time gives INT64_MAX. */
int64_t peek_timespec_ns(const struct timespec *time);
int64_t peek_timeval_ns(const struct timeval *time);

#endif
