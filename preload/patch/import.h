/* Wraps a function of libc only in a patched program, where an export would wrap it in all. */
#ifndef LTTCTF_PRELOAD_PATCH_IMPORT_H
#define LTTCTF_PRELOAD_PATCH_IMPORT_H

#include "preload/patch/module.h"

/* Sends the module's calls of that function to the wrapper, which is to use REAL_FUNCTION(). */
void patch_import(const struct patch_module *module, const char *name, uintptr_t wrapper);

#endif
