/* Decodes x86-64 instructions with Zydis, which is loaded at the first use. */
#ifndef LTTCTF_PRELOAD_PATCH_DECODE_H
#define LTTCTF_PRELOAD_PATCH_DECODE_H

#include <stdbool.h>
#include <stdint.h>

enum patch_instruction_kind {
	INSTRUCTION_PLAIN,
	INSTRUCTION_NOP,
	INSTRUCTION_ENDBR,
	INSTRUCTION_LEA,
	INSTRUCTION_PUSH,
	INSTRUCTION_POP,
	INSTRUCTION_SYSCALL,
	INSTRUCTION_CALL, /* this and the next have no `target` if they are indirect */
	INSTRUCTION_JUMP,
	INSTRUCTION_BRANCH, /* a conditional jump */
	INSTRUCTION_RETURN,
	INSTRUCTION_TRAP, /* int3, ud2 or hlt, whose address a signal handler may look at */
	INSTRUCTION_FIXED, /* has a target but no long form, as loop, jrcxz and xbegin */
};

/* Registers have the numbers that encode them. */
enum { BASE_RSP = 4, BASE_RBP = 5, BASE_RIP = 16, BASE_ABSOLUTE, BASE_NO_OPERAND };

struct patch_instruction {
	uintptr_t address;
	uintptr_t target; /* of a direct call, jump or branch, and otherwise 0 */
	uint64_t constant; /* its immediate operand, if that is no target */
	enum patch_instruction_kind kind;
	uint8_t size;
	uint8_t opcode;
	/* Its operand in memory. */
	uint8_t base;
	bool has_index;
	uint8_t modrm_offset;
	uint8_t displacement_offset;
	int64_t displacement; /* for BASE_RIP, the whole address */
};

/* False if it cannot be loaded. */
bool patch_decoder_load(void);

/* Reads nothing from `limit` on. */
bool patch_decode(uintptr_t address, uintptr_t limit, struct patch_instruction *instruction);

static inline bool patch_falls_through(const struct patch_instruction *instruction)
{
	return instruction->kind != INSTRUCTION_JUMP && instruction->kind != INSTRUCTION_RETURN;
}

#endif
