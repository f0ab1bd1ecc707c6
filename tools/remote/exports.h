/* Looks up what a module of another process exports. */
#ifndef LTTCTF_REMOTE_EXPORTS_H
#define LTTCTF_REMOTE_EXPORTS_H

#include "tools/remote/space.h"

/*
 * The address of the default version of a function or variable that the module defines, or 0.
 * Indirect functions and thread-local variables give 0. `size` may be NULL.
 */
uint64_t remote_export(const struct remote_module *module, const char *name, uint64_t *size);

/* Gives a thread-local variable's offset in its module's block. */
bool remote_export_tls(const struct remote_module *module, const char *name, uint64_t *offset);

#endif
