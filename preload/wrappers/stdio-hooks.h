/*
 * @files: the reads and writes inside stdio, recorded as libc:read and libc:write. glibc makes them
 * through its own tables of functions, which no symbol can stand in front of.
 */
#ifndef LTTCTF_PRELOAD_WRAPPERS_STDIO_HOOKS_H
#define LTTCTF_PRELOAD_WRAPPERS_STDIO_HOOKS_H

#include "preload/elf/patch.h"

#define STDIO_NOTICE \
	"has a libc whose stdio cannot be hooked, so the reads and writes inside stdio are not in the trace"

/* Needs the process lock. Fails where glibc's tables are not as we know them. */
bool stdio_hooks_install(patch_function *patch);

#endif
