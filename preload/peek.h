/* Reads what a call's arguments point to. A bad pointer gives EFAULT untraced, so it may not crash.
 */
#ifndef LTTCTF_PRELOAD_PEEK_H
#define LTTCTF_PRELOAD_PEEK_H

#include <stdbool.h>
#include <stddef.h>

bool peek_is_readable(const void *start, size_t size);

/* The string itself if it is NULL or can be read to its end, or else words that say so. */
const char *peek_string(const char *string);

#endif
