/*
 * Puts the hooks in front of an allocator's own functions. The shim cannot export those names: a
 * program that probes for one would believe in it, and a plugin's private operators would be
 * displaced. So it changes the allocator's symbol table, and the references that are bound already.
 */
#ifndef LTTCTF_PRELOAD_IMAGE_ALLOCATORS_H
#define LTTCTF_PRELOAD_IMAGE_ALLOCATORS_H

#include <link.h>
#include <stdbool.h>

#include "liblttctf/shared/layout.h"

/*
 * For each module, once it is relocated. It needs the process lock, and the loader's list must not
 * change meanwhile. A late shim only notes where the functions are.
 */
void allocators_watch(const struct lttctf_owner *process, const struct link_map *module);

/* Whether this is the name of a function that has a hook in this process. */
bool allocators_have(const char *name);

/* For a late shim. What is to stand in for a function that the object calls, or NULL. */
void *allocators_hook_for(const struct link_map *object, const char *name, void *function);

/* Whether the object is an allocator that calls this on behalf of a function with a hook. */
bool allocators_call_inside(const struct link_map *object, const char *name);

#endif
