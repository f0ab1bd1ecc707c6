#include "preload/stacks/cfi.h"

#include <string.h>

#define INDEX_VERSION 1
#define INDEX_HEADER_SIZE 20
/* It would announce a 64-bit length, which no linker writes here. */
#define EXTENDED_LENGTH UINT32_MAX

/* What a common information entry says about the entries of its functions. */
struct common_entry {
	uint8_t address_encoding;
	bool has_augmentation;
	bool is_signal_frame;
};

static struct cfi_reader open_entry(const uint8_t *entry)
{
	uint32_t length;

	memcpy(&length, entry, sizeof(length));
	entry += sizeof(length);
	return (struct cfi_reader){ entry, entry + (length == EXTENDED_LENGTH ? 0 : length),
				    false };
}

/* The index is a sorted table of pairs: offsets from itself to a function and to its entry. */
static const uint8_t *find_entry(const uint8_t *index, uintptr_t pc)
{
	struct cfi_reader header = { index + 4, index + INDEX_HEADER_SIZE, false };
	const int32_t(*pairs)[2];
	size_t low = 0;
	size_t high;

	if (index[0] != INDEX_VERSION || index[3] != (ENCODED_DATA_RELATIVE | ENCODED_SDATA4))
		return NULL;
	cfi_read_encoded(&header, index[1]);
	high = cfi_read_encoded(&header, index[2]);
	pairs = (const void *)header.at;
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if ((uintptr_t)(index + pairs[middle][0]) <= pc)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? index + pairs[low - 1][1] : NULL;
}

static bool read_augmentation(const char *letters, struct cfi_reader *data,
			      struct common_entry *common)
{
	for (; *letters; letters++) {
		if (*letters == 'R')
			common->address_encoding = cfi_read_bytes(data, 1);
		else if (*letters == 'P')
			cfi_read_encoded(data, cfi_read_bytes(data, 1));
		else if (*letters == 'L')
			cfi_read_bytes(data, 1);
		else if (*letters == 'S')
			common->is_signal_frame = true;
		else if (*letters != 'B' && *letters != 'G')
			return false;
	}
	return !data->failed;
}

static bool read_common_entry(const uint8_t *entry, struct common_entry *common,
			      struct cfi_program *program)
{
	struct cfi_reader reader = open_entry(entry);
	uint64_t id = cfi_read_bytes(&reader, 4);
	uint64_t version = cfi_read_bytes(&reader, 1);
	const char *letters = (const char *)reader.at;

	while (cfi_read_bytes(&reader, 1))
		;
	program->code_factor = cfi_read_leb128(&reader, false);
	program->data_factor = (int64_t)cfi_read_leb128(&reader, true);
	program->return_register =
		version == 1 ? cfi_read_bytes(&reader, 1) : cfi_read_leb128(&reader, false);
	if (reader.failed || id != 0 || (version != 1 && version != 3))
		return false;
	common->has_augmentation = letters[0] == 'z';
	if (common->has_augmentation) {
		struct cfi_reader data = cfi_read_block(&reader, cfi_read_leb128(&reader, false));

		if (!read_augmentation(letters + 1, &data, common))
			return false;
	}
	program->common = reader;
	return common->has_augmentation || !letters[0];
}

struct frame_rule cfi_find_rule(const void *index, uintptr_t pc)
{
	static const struct frame_rule unknown = { .kind = FRAME_UNKNOWN };
	const uint8_t *entry = index ? find_entry(index, pc) : NULL;
	struct common_entry common = { 0 };
	struct cfi_program program;
	struct cfi_reader reader;
	const uint8_t *link;
	uint64_t distance;

	if (!entry)
		return unknown;
	reader = open_entry(entry);
	link = reader.at;
	distance = cfi_read_bytes(&reader, 4);
	if (!distance || !read_common_entry(link - distance, &common, &program))
		return unknown;
	program.function_start = cfi_read_encoded(&reader, common.address_encoding);
	if (pc - program.function_start >=
	    cfi_read_encoded(&reader, common.address_encoding & 0x0f))
		return unknown;
	if (common.is_signal_frame)
		return (struct frame_rule){ .kind = FRAME_SIGNAL };
	if (common.has_augmentation)
		cfi_read_block(&reader, cfi_read_leb128(&reader, false));
	program.own = reader;
	return cfi_program_run(&program, pc);
}
