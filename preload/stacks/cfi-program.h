/* Runs DWARF's call frame instructions (DWARF 5, section 6.4.2) up to one address. */
#ifndef LTTCTF_PRELOAD_STACKS_CFI_PROGRAM_H
#define LTTCTF_PRELOAD_STACKS_CFI_PROGRAM_H

#include "preload/stacks/cfi-reader.h"
#include "preload/stacks/cfi.h"

struct cfi_program {
	struct cfi_reader common; /* the instructions that many functions share */
	struct cfi_reader own;
	uintptr_t function_start;
	uint64_t code_factor;
	int64_t data_factor;
	uint64_t return_register;
};

struct frame_rule cfi_program_run(struct cfi_program *program, uintptr_t pc);

#endif
