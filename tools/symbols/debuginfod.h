/* Fetches files from the servers that DEBUGINFOD_URLS names, through elfutils' client and cache. */
#ifndef LTTCTF_SYMBOLS_DEBUGINFOD_H
#define LTTCTF_SYMBOLS_DEBUGINFOD_H

#include "tools/symbols/types.h"

enum debuginfod_file { DEBUGINFOD_DEBUG_FILE, DEBUGINFOD_BINARY };

/* Returns a path in the cache, for the caller to free, or NULL. The file is wanted for `module`. */
char *debuginfod_fetch(const struct module *module, enum debuginfod_file kind,
		       const char *build_id);

void debuginfod_close(struct symbols *symbols);

#endif
