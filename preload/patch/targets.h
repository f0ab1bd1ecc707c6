/* Finds a module's functions, their instructions, and the places that control can jump to. */
#ifndef LTTCTF_PRELOAD_PATCH_TARGETS_H
#define LTTCTF_PRELOAD_PATCH_TARGETS_H

#include "liblttctf/shared/cfi/program.h"
#include "preload/patch/module.h"

/* The entry of .eh_frame that covers the address. */
bool patch_unwind_entry_at(const struct patch_module *module, uintptr_t address,
			   struct cfi_program *program);

/* Its range. That is empty if there is none, or if it is a signal's return, which starts early. */
struct address_range patch_function_at(const struct patch_module *module, uintptr_t address);

/* Whether the return address is on top of the stack there, by the entry in the machine. */
bool patch_is_entry(struct cfi_machine *machine, uintptr_t address);

/* Whether one starts there. The function is decoded once. */
bool patch_is_instruction(struct patch_module *module, struct address_range function,
			  uintptr_t address);

/* Sets MARK_INSTRUCTION and MARK_TARGET throughout the function. It errs towards more targets. */
bool patch_mark_targets(struct patch_module *module, struct address_range function);

#endif
