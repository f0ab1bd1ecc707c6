/*
 * Reads from .eh_frame how to get from a function's frame to its caller's. It follows the stack
 * pointer, the frame pointer, rbx and the return address, which is all that compiled code and the
 * loader need. It reads only the bytes that it is given, whatever the tables say.
 */
#ifndef LTTCTF_SHARED_CFI_ENTRY_H
#define LTTCTF_SHARED_CFI_ENTRY_H

#include "liblttctf/shared/cfi/program.h"

/* The only form of .eh_frame_hdr that linkers write: pairs of 32-bit offsets from its start. */
#define CFI_INDEX_VERSION 1
#define CFI_INDEX_ENCODING (ENCODED_DATA_RELATIVE | ENCODED_SDATA4)

/* The address of the only entry that may describe `pc`, by a .eh_frame_hdr; or 0. */
uintptr_t cfi_find_entry(struct cfi_reader header, uintptr_t pc);

/* Returns false if no function's entry is at that address within `tables`. */
bool cfi_read_entry(const struct cfi_reader *tables, uintptr_t entry, struct cfi_program *program);

#endif
