/*
 * @files: the reads and writes inside stdio, recorded as libc:read and libc:write. glibc makes them
 * through its own tables of functions, which no symbol can stand in front of.
 */
#ifndef LTTCTF_PRELOAD_WRAPPERS_STDIO_HOOKS_H
#define LTTCTF_PRELOAD_WRAPPERS_STDIO_HOOKS_H

#include <stdbool.h>

/* Call before the process has threads. Fails where glibc's tables are not as we know them. */
bool stdio_hooks_install(void);

#endif
