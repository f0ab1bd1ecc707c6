/*
 * The module map, kept current in the journal. The loader's locks are never taken, since a child
 * forked meanwhile would inherit them locked.
 */
#ifndef LTTCTF_PRELOAD_IMAGE_MODULES_H
#define LTTCTF_PRELOAD_IMAGE_MODULES_H

#include <link.h>

#include "liblttctf/shared/layout.h"

/* Counts unloaded modules. Whatever is cached about addresses is stale once it changes. */
extern _Atomic uint64_t modules_unloaded __attribute__((visibility("hidden")));

/* These two need the process lock. The first is for a new program, the second for a child. */
void modules_scan(const struct lttctf_owner *process);
void modules_record_all(const struct lttctf_owner *process);

/* For an attach, since modules have come and gone unseen. Needs the process lock. */
void modules_forget_all(void);

/* The module that holds this address is about to run its constructors. */
void modules_on_init(void *address);

/* Tells apart two modules that were loaded at one address. */
uint64_t module_fingerprint(const struct link_map *object);

#endif
