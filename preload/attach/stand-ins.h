/*
 * Puts the shim's wrappers, and the closures of --call, in the way of the calls of one object, or
 * with NULL of all. Callers hold the loader's lock and the process lock.
 */
#ifndef LTTCTF_PRELOAD_ATTACH_STAND_INS_H
#define LTTCTF_PRELOAD_ATTACH_STAND_INS_H

#include <link.h>
#include <stdbool.h>

/* For a late shim. `traces_new` sends C++ new and delete by a way on which they can be recorded. */
void stand_ins_add_wrappers(const struct link_map *only, bool traces_new);

/* The wrappers must be in place already. */
void stand_ins_add_closures(const struct link_map *only);

#endif
