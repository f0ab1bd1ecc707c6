/* Runs DWARF's call frame instructions (DWARF 5, section 6.4.2) up to one address. */
#ifndef LTTCTF_SHARED_CFI_PROGRAM_H
#define LTTCTF_SHARED_CFI_PROGRAM_H

#include "liblttctf/shared/cfi/reader.h"

/* The CFA is what the stack pointer was before the call. */
enum frame_kind {
	FRAME_UNKNOWN,
	FRAME_OUTERMOST,
	FRAME_SIGNAL,
	FRAME_FROM_SP, /* the CFA is the stack pointer plus cfa_offset */
	FRAME_FROM_FP,
	FRAME_FROM_BX, /* rbx, as in the loader's trampolines */
	FRAME_REALIGNED, /* the CFA is stored at the frame pointer plus cfa_offset */
};

#define RETURN_OFFSET_BITS 24
/* No word is saved at an odd address. */
#define BX_IS_LOST 1

/* The other offsets are from the CFA. One of 0 means that the register has kept its value. */
struct frame_rule {
	int32_t cfa_offset;
	int32_t return_offset;
	int32_t fp_offset;
	int8_t bx_offset;
	enum frame_kind kind : 8;
};

struct cfi_program {
	struct cfi_reader common; /* the instructions that many functions share */
	struct cfi_reader own;
	uintptr_t function_start;
	uint64_t function_size;
	uintptr_t landing_pads; /* the address of their table, or 0 */
	uint64_t code_factor;
	int64_t data_factor;
	uint64_t return_register;
	bool is_signal_frame;
};

/* Compilers remember one state at a time. */
#define MAX_REMEMBERED 4

struct cfi_place {
	enum { UNCHANGED, NOWHERE, AT_CFA_OFFSET, AT_FP, ELSEWHERE } kind;
	int32_t offset;
};

struct cfi_state {
	enum frame_kind cfa_kind;
	int32_t cfa_offset;
	struct cfi_place fp;
	struct cfi_place bx;
	struct cfi_place return_address;
};

/* The caller fills in the program. The rest is here only so that it need not be on the stack. */
struct cfi_machine {
	struct cfi_program program;
	struct cfi_reader *reader;
	uintptr_t location;
	struct cfi_state state;
	struct cfi_state initial;
	struct cfi_state remembered[MAX_REMEMBERED];
	unsigned int remembered_count;
};

struct frame_rule cfi_program_run(struct cfi_machine *machine, uintptr_t pc);

#endif
