/*
 * Reads an object's x86-64 code to learn how it uses the slots of its global offset table. Some
 * slots serve both to call a function and to take its address.
 */
#ifndef LTTCTF_PRELOAD_ELF_CODE_SCAN_H
#define LTTCTF_PRELOAD_ELF_CODE_SCAN_H

#include <link.h>
#include <stdbool.h>

/* Whether a slot with this value still leads to the loader's resolver. */
bool code_is_lazy_stub(const struct dl_phdr_info *object, const void *value);

/*
 * The jump through the slot in the procedure linkage table, or NULL. It starts a word that lies
 * within one cache line, so one store can replace it while other threads run it.
 */
const void *code_find_plt_jump(const struct dl_phdr_info *object, const void *slot);

/* That word as it is, and as it would be for a jump through another slot of the same object. */
uint64_t code_word(const void *jump);
uint64_t code_aim_jump(const void *jump, const void *slot);

/*
 * Calls the callback with each slot from `first` to `last` that the code may use for more than
 * calls. Fails if there is too much code to read while the thread is paused.
 */
bool code_find_address_uses(const struct dl_phdr_info *object, const void *first, const void *last,
			    void (*callback)(const void *slot));

#endif
