/* Reads through a program's pointers. A bad one gives EFAULT untraced, so it must not crash us. */
#ifndef LTTCTF_PRELOAD_BASE_SAFE_READ_H
#define LTTCTF_PRELOAD_BASE_SAFE_READ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/time.h>
#include <time.h>

bool safe_can_read(const void *start, size_t size);

/* How many of these bytes come before the first that cannot be read. */
size_t safe_readable_size(const void *start, size_t size);

/* Returns the string if it is NULL or can be read to its end, or else "(bad address)". */
const char *safe_read_string(const char *string);

/* Whether the list, up to its NULL, and all its strings can be read. NULL is an empty list. */
bool safe_can_read_strings(char *const *strings);

/* -1 for NULL or a bad pointer. Too large a time gives INT64_MAX. */
int64_t safe_read_timespec_ns(const struct timespec *time);
int64_t safe_read_timeval_ns(const struct timeval *time);

#endif
