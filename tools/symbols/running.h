/* Finds a module's file through a process that still runs, in whatever mount namespace. */
#ifndef LTTCTF_SYMBOLS_RUNNING_H
#define LTTCTF_SYMBOLS_RUNNING_H

#include <sys/stat.h>

#include "tools/symbols/types.h"

/*
 * Opens the file that the process now maps where it once had the module, or returns -1. The pid may
 * be another process's by now, so the caller must check that it is the same build.
 */
int running_open_module(const struct module *module, const struct module_user *user,
			struct stat *status);

/* Opens the file of that build id in the process's own /usr/lib/debug, or returns -1. */
int running_open_debug_file(const struct module *module, const struct module_user *user,
			    struct stat *status);

/* Opens a copy of this kernel's vDSO, or returns -1. */
int running_open_vdso(void);

#endif
