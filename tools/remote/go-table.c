#include "tools/remote/go-table.h"

#include <string.h>

#include "liblttctf/shared/cfi/reader.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

/* Offsets in the runtime's pcHeader and _func. Go 1.20 put a word before the flags. */
enum {
	HEADER_QUANTUM = 6,
	HEADER_FUNCTION_COUNT = 8,
	HEADER_TEXT = 24,
	HEADER_NAMES = 32,
	HEADER_UNITS = 40,
	HEADER_FILES = 48,
	HEADER_VALUES = 56,
	HEADER_FUNCTIONS = 64
};
enum {
	FUNCTION_NAME = 4,
	FUNCTION_FRAME_SIZES = 16,
	FUNCTION_FILES = 20,
	FUNCTION_LINES = 24,
	FUNCTION_UNIT = 32,
	FUNCTION_FLAGS_1_18 = 37,
	FUNCTION_FLAGS_1_20 = 41
};
enum { FLAG_TOP_FRAME = 1, FLAG_WRITES_SP = 2 };

static struct cfi_reader reader_at(const struct go_table *table, uint64_t offset)
{
	return (struct cfi_reader){ table->bytes + (offset < table->size ? offset : table->size),
				    table->bytes + table->size, false };
}

static uint64_t number_at(const struct go_table *table, uint64_t offset, unsigned int size)
{
	struct cfi_reader reader = reader_at(table, offset);

	return cfi_read_bytes(&reader, size);
}

static const char *text_at(const struct go_table *table, int part, uint64_t offset)
{
	struct cfi_reader reader = reader_at(table, number_at(table, part, 8) + offset);

	return memchr(reader.at, '\0', (size_t)(reader.end - reader.at)) ? (const char *)reader.at :
									   NULL;
}

/* A list of pairs: a change of the value, and for how many instructions it then holds. */
static int32_t value_at(const struct go_table *table, uint64_t member, uint64_t distance)
{
	uint64_t list = number_at(table, member, 4);
	struct cfi_reader reader = reader_at(table, number_at(table, HEADER_VALUES, 8) + list);
	uint64_t quantum = number_at(table, HEADER_QUANTUM, 1);
	uint32_t value = UINT32_MAX;

	for (uint64_t end = 0; list;) {
		uint32_t change = (uint32_t)cfi_read_leb128(&reader, false);

		if (reader.failed || (!change && end))
			break;
		value += change & 1 ? ~(change >> 1) : change >> 1;
		end += cfi_read_leb128(&reader, false) * quantum;
		if (distance < end)
			return (int32_t)value;
	}
	return -1;
}

bool go_table_find(const struct go_table *table, uint64_t address, struct go_frame *frame)
{
	uint64_t magic = number_at(table, 0, 4);
	uint64_t count = number_at(table, HEADER_FUNCTION_COUNT, 8);
	uint64_t functions = number_at(table, HEADER_FUNCTIONS, 8);
	uint64_t text = number_at(table, HEADER_TEXT, 8) ?: table->text;
	uint64_t low = 0, high = count + 1;
	uint64_t function, distance, flags;
	int32_t file, line;

	if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || count > table->size || address < text)
		return false;
	/* Pairs of a function's start and its record's place. The last start is the end of the
	 * code. */
	while (low < high) {
		uint64_t middle = low + (high - low) / 2;

		if (number_at(table, functions + 8 * middle, 4) <= address - text)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || low > count)
		return false;
	function = functions + number_at(table, functions + 8 * (low - 1) + 4, 4);
	distance = address - text - number_at(table, function, 4);
	flags = number_at(
		table, function + (magic == MAGIC_1_18 ? FUNCTION_FLAGS_1_18 : FUNCTION_FLAGS_1_20),
		1);
	file = value_at(table, function + FUNCTION_FILES, distance);
	line = value_at(table, function + FUNCTION_LINES, distance);
	*frame = (struct go_frame){
		.function =
			text_at(table, HEADER_NAMES, number_at(table, function + FUNCTION_NAME, 4)),
		.function_start = address - distance,
		.size = value_at(table, function + FUNCTION_FRAME_SIZES, distance),
		.is_outermost = flags & FLAG_TOP_FRAME,
		.switches_stacks = flags & FLAG_WRITES_SP,
	};
	if (file >= 0 && line > 0) {
		uint64_t index = number_at(table, function + FUNCTION_UNIT, 4) + (uint64_t)file;

		frame->file =
			text_at(table, HEADER_FILES,
				number_at(table, number_at(table, HEADER_UNITS, 8) + 4 * index, 4));
		frame->line = (unsigned int)line;
	}
	return frame->function;
}
