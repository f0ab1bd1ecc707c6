/*
 * Has the kernel remember which process made each buffer file, so that we learn the exit status of
 * one that was reaped before we woke. That takes fanotify, and so root. An older kernel forgets the
 * process all the same.
 */
#ifndef LTTCTF_SESSIOND_SOURCE_FILE_MAKERS_H
#define LTTCTF_SESSIOND_SOURCE_FILE_MAKERS_H

#include <stdint.h>

/* Returns a descriptor for the caller to close, or -1. */
int file_makers_open(int rundir);

/* Calls `take`, which owns any pidfd, for each file that has appeared since the last call. */
void file_makers_read(int makers,
		      void (*take)(void *context, const char *name, int32_t pid, int pidfd),
		      void *context);

#endif
