#include "tools/probe/uprobes/exits.h"

#include <Zydis/Decoder.h>

#include "tools/common/library.h"
#include "tools/remote/rules.h"

#define MAX_PARTS 16
#define LARGEST_PART (1 << 20)
#define REGISTER_OPERAND 3 /* values of ModRM's fields */
#define HAS_SIB 4
#define NO_BASE 5
#define REFUSED_PREFIXES                                                                     \
	(ZYDIS_ATTRIB_HAS_LOCK | ZYDIS_ATTRIB_HAS_SEGMENT_CS | ZYDIS_ATTRIB_HAS_SEGMENT_DS | \
	 ZYDIS_ATTRIB_HAS_SEGMENT_ES | ZYDIS_ATTRIB_HAS_SEGMENT_SS | ZYDIS_ATTRIB_HAS_NOTRACK)

enum { IS_START = 1, IS_TARGET = 2 };

struct part {
	uint64_t start;
	uint64_t size;
};

struct search {
	struct remote_file *file;
	struct function_exits *exits;
	struct part parts[MAX_PARTS];
	size_t part_count;
	const char *problem;
};

static bool is_in_section(const struct remote_file *file, const char *name, uint64_t address)
{
	Elf64_Shdr section;

	return remote_file_section(file, name, &section) &&
	       address - section.sh_addr < section.sh_size;
}

/* Returns false if the code there is not to be followed. */
static bool add_part(struct search *search, uint64_t address)
{
	struct rule rule = rule_at(search->file, address);

	for (size_t i = 0; i < search->part_count; i++) {
		if (address - search->parts[i].start < search->parts[i].size)
			return true;
	}
	if (!rule.function_size || rule.frame.kind == FRAME_SIGNAL ||
	    search->part_count == MAX_PARTS || is_in_section(search->file, ".plt", address) ||
	    is_in_section(search->file, ".plt.sec", address) ||
	    is_in_section(search->file, ".plt.got", address))
		return false;
	search->parts[search->part_count++] =
		(struct part){ rule.function_start, rule.function_size };
	return true;
}

static bool has_frame_at(const struct search *search, uint64_t address)
{
	struct frame_rule frame = rule_at(search->file, address).frame;

	return frame.kind != FRAME_UNKNOWN &&
	       (frame.kind != FRAME_FROM_SP || frame.cfa_offset != sizeof(uint64_t));
}

/* Compilers mark the jump of a switch as notrack, or index a table at a fixed address. */
static bool is_switch(const ZydisDecodedInstruction *jump)
{
	return (jump->attributes & REFUSED_PREFIXES) ||
	       (jump->raw.modrm.mod == 0 && jump->raw.modrm.rm == HAS_SIB &&
		jump->raw.sib.base == NO_BASE);
}

static void add_exit(struct search *search, struct part part, uint64_t address,
		     const ZydisDecodedInstruction *instruction)
{
	struct function_exits *exits = search->exits;
	bool has_register = (instruction->attributes & ZYDIS_ATTRIB_HAS_MODRM) &&
			    instruction->raw.modrm.mod == REGISTER_OPERAND;

	if (exits->count == MAX_EXITS)
		search->problem = "it has too many exits";
	else
		exits->items[exits->count++] = (struct function_exit){
			instruction->mnemonic == ZYDIS_MNEMONIC_RET ? UPROBE_RETURN : UPROBE_JUMP,
			address,
			has_register ? instruction->raw.modrm.rm + 8 * instruction->raw.rex.B :
				       LTTCTF_USDT_NO_REGISTER,
			part.start, part.size
		};
}

static void look_at(struct search *search, struct part part, uint64_t address,
		    const ZydisDecodedInstruction *instruction, uint8_t *marks)
{
	uint64_t target = address + instruction->length + instruction->raw.imm[0].value.s;
	bool is_jump = instruction->mnemonic == ZYDIS_MNEMONIC_JMP;
	struct function_exits *exits = search->exits;

	if (address == exits->entry && instruction->mnemonic == ZYDIS_MNEMONIC_ENDBR64)
		exits->entry += instruction->length; /* The kernel would have to step through it. */
	else if (address == exits->entry &&
		 ((instruction->attributes & REFUSED_PREFIXES) ||
		  instruction->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY ||
		  instruction->meta.category == ZYDIS_CATEGORY_INTERRUPT ||
		  instruction->mnemonic == ZYDIS_MNEMONIC_HLT))
		search->problem = "the kernel cannot probe its first instruction";
	if (instruction->mnemonic == ZYDIS_MNEMONIC_RET) {
		add_exit(search, part, address, instruction);
	} else if (!instruction->raw.imm[0].is_relative) {
		if (is_jump && !is_switch(instruction) && !has_frame_at(search, address))
			add_exit(search, part, address, instruction);
	} else if (instruction->mnemonic != ZYDIS_MNEMONIC_CALL) {
		exits->starts_loop |= target >= search->parts[0].start && target <= exits->entry;
		if (target - part.start < part.size)
			marks[target - part.start] |= IS_TARGET;
		else if (add_part(search, target) || has_frame_at(search, address))
			return;
		else if (is_jump)
			add_exit(search, part, address, instruction);
		else
			exits->branches_away = true;
	}
}

/* Data amid the code would show as a bad instruction, or as a jump into the middle of one. */
static bool search_part(struct search *search, struct part part)
{
	__typeof__(&ZydisDecoderDecodeInstruction) decode =
		FROM(ZYDIS, ZydisDecoderDecodeInstruction);
	uint8_t *code = part.size <= LARGEST_PART ?
				remote_file_load(search->file, part.start, part.size) :
				NULL;
	uint8_t *marks = xcalloc(code ? part.size + 1 : 1, 1);
	ZydisDecodedInstruction instruction;
	ZydisDecoder decoder;
	uint64_t at = 0;
	bool is_clear;

	FROM(ZYDIS, ZydisDecoderInit)(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	for (; code && at < part.size &&
	       ZYAN_SUCCESS(decode(&decoder, NULL, code + at, part.size - at, &instruction));
	     at += instruction.length) {
		marks[at] |= IS_START;
		look_at(search, part, part.start + at, &instruction, marks);
	}
	is_clear = at == part.size && !memchr(marks, IS_TARGET, at);
	free(marks);
	free(code);
	return is_clear;
}

const char *exits_find(struct remote_file *file, uint64_t address, uint64_t size,
		       struct function_exits *exits)
{
	struct search search = { file, exits, { { address, size } }, .part_count = 1 };

	*exits = (struct function_exits){ .entry = address };
	search.problem = library_load(LIBRARY_ZYDIS);
	if (!search.problem && (!size || has_frame_at(&search, address)))
		return "it does not begin as a function that is called does";
	for (size_t i = 0; i < search.part_count && !search.problem; i++) {
		if (!search_part(&search, search.parts[i]))
			return "its code is not understood";
	}
	return search.problem;
}
