/* Steps through a line program (DWARF 5, section 6.2) without running it. */
#include "tools/symbols/dropped-lines.h"

#include <string.h>

#define FAR_ADDRESS (UINT64_C(1) << 62)
#define LENGTH_OF_64_BIT_FORM UINT32_MAX

/* Reading past the end gives zeros. Finding damage is left to libdw. */
struct cursor {
	uint8_t *at;
	uint8_t *end;
};

static struct cursor take_block(struct cursor *cursor, uint64_t size)
{
	uint8_t *start = cursor->at;

	cursor->at = size < (size_t)(cursor->end - start) ? start + size : cursor->end;
	return (struct cursor){ start, cursor->at };
}

static uint64_t take_number(struct cursor *cursor, size_t size)
{
	struct cursor bytes = take_block(cursor, size);
	uint64_t value = 0;

	memcpy(&value, bytes.at, bytes.end - bytes.at);
	return value;
}

static uint64_t take_leb128(struct cursor *cursor)
{
	uint64_t value = 0;
	uint64_t byte = 0x80;

	for (unsigned int shift = 0; byte & 0x80; shift += 7) {
		byte = take_number(cursor, 1);
		value |= shift < 64 ? (byte & 0x7f) << shift : 0;
	}
	return value;
}

/* Returns the instructions. `counts` gets the number of operands of each standard one. */
static struct cursor open_program(struct cursor section, struct cursor *counts)
{
	uint64_t length = take_number(&section, 4);
	size_t offset_size = length == LENGTH_OF_64_BIT_FORM ? 8 : 4;
	struct cursor program =
		take_block(&section, offset_size == 8 ? take_number(&section, 8) : length);
	uint64_t version = take_number(&program, 2);
	struct cursor header;

	take_block(&program, version >= 5 ? 2 : 0); /* the sizes of an address and a segment */
	header = take_block(&program, take_number(&program, offset_size));
	take_block(&header, version >= 4 ? 5 : 4); /* how to advance addresses and lines */
	*counts = take_block(&header, take_number(&header, 1) - 1);
	return program;
}

void dropped_lines_move(Elf *elf, uint64_t offset)
{
	Elf_Data *data = dw.elf_getdata(elf_file_section(elf, ".debug_line"), NULL);
	struct cursor section, program, counts;
	bool is_dropped = false;

	if (!data || offset >= data->d_size)
		return;
	section.at = (uint8_t *)data->d_buf + offset;
	section.end = (uint8_t *)data->d_buf + data->d_size;
	for (program = open_program(section, &counts); program.at < program.end;) {
		uint8_t code = *program.at++;

		if (code == 0) {
			struct cursor operands = take_block(&program, take_leb128(&program));
			uint64_t extended_code = take_number(&operands, 1);
			uint64_t address;

			is_dropped &= extended_code != DW_LNE_end_sequence;
			if (extended_code != DW_LNE_set_address ||
			    operands.end - operands.at != sizeof(address))
				continue;
			memcpy(&address, operands.at, sizeof(address));
			is_dropped |= !elf_file_is_code(elf, address) &&
				      !elf_file_is_code(elf, address - 1);
			if (is_dropped)
				memcpy(operands.at, &(uint64_t){ FAR_ADDRESS }, sizeof(address));
		} else if (code == DW_LNS_fixed_advance_pc) {
			take_block(&program, 2);
		} else if (code <= counts.end - counts.at) {
			for (unsigned int i = 0; i < counts.at[code - 1]; i++)
				take_leb128(&program);
		}
	}
}
