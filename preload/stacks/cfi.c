#include "preload/stacks/cfi.h"

#include "preload/elf/segments.h"

#define INDEX_VERSION 1

/* What a common information entry says about the entries of its functions. */
struct common_entry {
	uint8_t address_encoding;
	bool has_augmentation;
	bool is_signal_frame;
};

/* From the address to the end of its segment, or nothing. */
static struct cfi_reader open_at(const struct dl_phdr_info *segments, const uint8_t *address)
{
	const Elf64_Phdr *segment = segments_find(segments, PT_LOAD, (uintptr_t)address);
	struct cfi_reader reader = { address, address, false };

	if (segment && segment->p_flags & PF_R)
		reader.end = (const uint8_t *)(segments->dlpi_addr + segment->p_vaddr +
					       segment->p_memsz);
	return reader;
}

static struct cfi_reader open_entry(const struct dl_phdr_info *segments, const uint8_t *entry)
{
	struct cfi_reader rest = open_at(segments, entry);

	return cfi_read_block(&rest, cfi_read_bytes(&rest, 4));
}

/* The index is a sorted table of pairs: offsets from itself to a function and to its entry. */
static const uint8_t *find_entry(const struct dl_phdr_info *segments, const uint8_t *index,
				 uintptr_t pc)
{
	struct cfi_reader header = open_at(segments, index);
	const int32_t(*pairs)[2];
	size_t low = 0;
	size_t high;

	cfi_read_block(&header, 4);
	if (header.failed || index[0] != INDEX_VERSION ||
	    index[3] != (ENCODED_DATA_RELATIVE | ENCODED_SDATA4))
		return NULL;
	cfi_read_encoded(&header, index[1]);
	high = cfi_read_encoded(&header, index[2]);
	pairs = (const void *)header.at;
	if (high > (size_t)(header.end - header.at) / sizeof(*pairs))
		return NULL;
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

static bool read_common_entry(struct cfi_reader reader, struct common_entry *common,
			      struct cfi_program *program)
{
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

struct frame_rule cfi_find_rule(const struct dl_phdr_info *segments, const void *index,
				uintptr_t pc, struct cfi_machine *machine)
{
	static const struct frame_rule unknown = { .kind = FRAME_UNKNOWN };
	const uint8_t *entry = index ? find_entry(segments, index, pc) : NULL;
	struct cfi_program *program = &machine->program;
	struct common_entry common = { 0 };
	struct cfi_reader reader;
	const uint8_t *link;
	uint64_t distance;

	if (!entry)
		return unknown;
	reader = open_entry(segments, entry);
	link = reader.at;
	distance = cfi_read_bytes(&reader, 4);
	if (!distance ||
	    !read_common_entry(open_entry(segments, link - distance), &common, program))
		return unknown;
	program->function_start = cfi_read_encoded(&reader, common.address_encoding);
	if (pc - program->function_start >=
	    cfi_read_encoded(&reader, common.address_encoding & 0x0f))
		return unknown;
	if (common.is_signal_frame)
		return (struct frame_rule){ .kind = FRAME_SIGNAL };
	if (common.has_augmentation)
		cfi_read_block(&reader, cfi_read_leb128(&reader, false));
	program->own = reader;
	return cfi_program_run(machine, pc);
}
