/* Runs DWARF's call frame instructions (DWARF 5, section 6.4.2) up to one address. */
#ifndef LTTCTF_PRELOAD_STACKS_CFI_PROGRAM_H
#define LTTCTF_PRELOAD_STACKS_CFI_PROGRAM_H

#include "preload/stacks/cfi-reader.h"

/* The CFA is what the stack pointer was before the call. */
enum frame_kind {
	FRAME_UNKNOWN,
	FRAME_OUTERMOST,
	FRAME_SIGNAL,
	FRAME_FROM_SP, /* the CFA is the stack pointer plus cfa_offset */
	FRAME_FROM_FP,
	FRAME_REALIGNED, /* the CFA is stored at the frame pointer plus cfa_offset */
};

/* The other offsets are from the CFA. One of 0 means that the frame pointer was not saved. */
struct frame_rule {
	enum frame_kind kind;
	int32_t cfa_offset;
	int32_t return_offset;
	int32_t fp_offset;
};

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
