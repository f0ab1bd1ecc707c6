/*
 * The words of the program that an attachment has changed. They are first planned and then made
 * together, and can be undone in any thread or signal handler, with no lock of the loader's.
 * Callers hold the process lock.
 */
#ifndef LTTCTF_PRELOAD_ATTACH_CHANGES_H
#define LTTCTF_PRELOAD_ATTACH_CHANGES_H

#include "preload/elf/patch.h"

/* The changes for --call lie on top of the others, and may be undone before them. */
enum change_layer { LAYER_WRAPPERS, LAYER_CALLS };

/* Sets the layer of the changes that are planned next. */
void changes_begin(enum change_layer layer);

/* The object must be initial, or watched. The loader may yet set a lazy slot to `resolved`. */
patch_function changes_plan;
bool changes_plan_lazy(const struct dl_phdr_info *object, const void *address, uint64_t old,
		       uint64_t resolved, uint64_t new);

/* Both are about the changes since changes_begin(). False means that some could not be made. */
bool changes_apply(void);
void changes_abandon(void);

/* Makes a change again if a thread that was resolving its slot has overwritten it, and says so. */
bool changes_repair(void);

/* Undoes this layer and those on top of it. */
void changes_undo(enum change_layer layer);

bool changes_include(const void *address);

/*
 * Has an object's changes forgotten before dlclose() unmaps it, through its slot for
 * __cxa_finalize(). That slot is never restored, since the object could go while its page is
 * writable. Returns what the slot should hold in place of the function, or NULL.
 */
void *changes_unload_hook_for(void *function);

#endif
