/*
 * Shell-style matching of bytes: `*`, `?`, `[a-z]`, `[!a-z]` and `\x`. Unlike fnmatch() it never
 * allocates, and it reads no further than the given lengths even if the pattern changes meanwhile.
 */
#ifndef LTTCTF_SHARED_GLOB_H
#define LTTCTF_SHARED_GLOB_H

#include <stdbool.h>
#include <stddef.h>

bool lttctf_glob_match(const char *glob, size_t glob_length, const char *text, size_t text_length);

#endif
