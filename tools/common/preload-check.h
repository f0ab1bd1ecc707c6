/* Why the loader will not put the shim into a program, or the shim will miss most of its calls. */
#ifndef LTTCTF_COMMON_PRELOAD_CHECK_H
#define LTTCTF_COMMON_PRELOAD_CHECK_H

#include <stdbool.h>

/* Returns the reason, worded to follow the program's name, or NULL if its file shows none. */
const char *preload_check(const char *path);

bool preload_check_is_go(const char *path);

#endif
