#include "preload/patch/decode.h"

#include <Zydis/Decoder.h>

#include "preload/elf/dynsym.h"
#include "preload/image/library.h"

#define REGISTER_OPERAND 3 /* values of ModRM's fields */
#define HAS_SIB 4
#define NO_BASE 5
#define NO_INDEX 4

static ZydisDecoder decoder;
static __typeof__(ZydisDecoderDecodeInstruction) *decode;

bool patch_decoder_load(void)
{
	static bool has_tried;
	const struct link_map *library;
	__typeof__(ZydisDecoderInit) *init;

	if (has_tried)
		return decode != NULL;
	has_tried = true;
	library = library_load_unseen(ZYDIS_LIBRARY);
	init = library ? dynsym_find_function(library, "ZydisDecoderInit") : NULL;
	if (init && ZYAN_SUCCESS(init(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64)))
		decode = dynsym_find_function(library, "ZydisDecoderDecodeInstruction");
	return decode != NULL;
}

static bool is_branch(const ZydisDecodedInstruction *decoded)
{
	return decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT ? (decoded->opcode & 0xf0) == 0x70 :
								 (decoded->opcode & 0xf0) == 0x80;
}

static enum patch_instruction_kind kind_of(const ZydisDecodedInstruction *decoded)
{
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_NOP:
		return INSTRUCTION_NOP;
	case ZYDIS_MNEMONIC_ENDBR64:
		return INSTRUCTION_ENDBR;
	case ZYDIS_MNEMONIC_LEA:
		return INSTRUCTION_LEA;
	case ZYDIS_MNEMONIC_PUSH:
		return INSTRUCTION_PUSH;
	case ZYDIS_MNEMONIC_POP:
		return INSTRUCTION_POP;
	case ZYDIS_MNEMONIC_SYSCALL:
		return INSTRUCTION_SYSCALL;
	case ZYDIS_MNEMONIC_CALL:
		return INSTRUCTION_CALL;
	case ZYDIS_MNEMONIC_JMP:
		return INSTRUCTION_JUMP;
	case ZYDIS_MNEMONIC_RET:
		return INSTRUCTION_RETURN;
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_HLT:
		return INSTRUCTION_TRAP;
	default:
		if (!decoded->raw.imm[0].is_relative)
			return INSTRUCTION_PLAIN;
		return is_branch(decoded) ? INSTRUCTION_BRANCH : INSTRUCTION_FIXED;
	}
}

/* The bits that extend the numbers of the base and the index. All prefixes but REX invert them. */
static void read_extensions(const ZydisDecodedInstruction *decoded, bool *base, bool *index)
{
	switch (decoded->encoding) {
	case ZYDIS_INSTRUCTION_ENCODING_VEX:
		*base = !decoded->raw.vex.B;
		*index = !decoded->raw.vex.X;
		break;
	case ZYDIS_INSTRUCTION_ENCODING_EVEX:
		*base = !decoded->raw.evex.B;
		*index = !decoded->raw.evex.X;
		break;
	case ZYDIS_INSTRUCTION_ENCODING_XOP:
		*base = !decoded->raw.xop.B;
		*index = !decoded->raw.xop.X;
		break;
	default:
		*base = decoded->raw.rex.B;
		*index = decoded->raw.rex.X;
	}
}

/* Zydis can list the operands too, but that takes twice as long. */
static void read_operand(const ZydisDecodedInstruction *decoded,
			 struct patch_instruction *instruction)
{
	bool has_sib = decoded->raw.modrm.rm == HAS_SIB;
	uint8_t base = has_sib ? decoded->raw.sib.base : decoded->raw.modrm.rm;
	bool is_high_base;
	bool is_high_index;

	read_extensions(decoded, &is_high_base, &is_high_index);
	instruction->has_index = has_sib && (is_high_index || decoded->raw.sib.index != NO_INDEX);
	instruction->displacement = decoded->raw.disp.value;
	instruction->displacement_offset = decoded->raw.disp.offset;
	if (decoded->raw.modrm.mod != 0 || base != NO_BASE)
		instruction->base = base + 8 * is_high_base;
	else
		instruction->base = has_sib ? BASE_ABSOLUTE : BASE_RIP;
	if (instruction->base == BASE_RIP)
		instruction->displacement += (int64_t)(instruction->address + instruction->size);
}

bool patch_decode(uintptr_t address, uintptr_t limit, struct patch_instruction *instruction)
{
	ZydisDecodedInstruction decoded;

	if (address >= limit || !patch_decoder_load() ||
	    !ZYAN_SUCCESS(decode(&decoder, NULL, (void *)address, limit - address, &decoded)))
		return false;
	*instruction = (struct patch_instruction){
		.address = address,
		.kind = kind_of(&decoded),
		.size = decoded.length,
		.opcode = decoded.opcode,
		.base = BASE_NO_OPERAND,
		.modrm_offset = decoded.raw.modrm.offset,
	};
	if (decoded.raw.imm[0].is_relative)
		instruction->target = address + decoded.length + decoded.raw.imm[0].value.s;
	else
		instruction->constant = decoded.raw.imm[0].value.u;
	if ((decoded.attributes & ZYDIS_ATTRIB_HAS_MODRM) &&
	    decoded.raw.modrm.mod != REGISTER_OPERAND)
		read_operand(&decoded, instruction);
	return true;
}
