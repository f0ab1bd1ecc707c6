#include "liblttctf/shared/cfi/entry.h"

/* What a common information entry says about the entries of its functions. */
struct common_entry {
	uint8_t address_encoding;
	uint8_t pads_encoding;
	bool has_pads;
	bool has_augmentation;
};

static struct cfi_reader open_entry(const struct cfi_reader *tables, uintptr_t entry)
{
	bool is_inside = entry >= (uintptr_t)tables->at && entry < (uintptr_t)tables->end;
	struct cfi_reader rest = { is_inside ? (const uint8_t *)entry : tables->end, tables->end,
				   false };

	return cfi_read_block(&rest, cfi_read_bytes(&rest, 4));
}

/* The index is a sorted table of pairs: offsets from itself to a function and to its entry. */
uintptr_t cfi_find_entry(struct cfi_reader header, uintptr_t pc)
{
	const uint8_t *index = header.at;
	const int32_t(*pairs)[2];
	size_t low = 0;
	size_t high;

	cfi_read_block(&header, 4);
	if (header.failed || index[0] != CFI_INDEX_VERSION || index[3] != CFI_INDEX_ENCODING)
		return 0;
	cfi_read_encoded(&header, index[1]);
	high = cfi_read_encoded(&header, index[2]);
	pairs = (const void *)header.at;
	if ((uintptr_t)pairs % sizeof(int32_t) ||
	    high > (size_t)(header.end - header.at) / sizeof(*pairs))
		return 0;
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if ((uintptr_t)index + pairs[middle][0] <= pc)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? (uintptr_t)index + pairs[low - 1][1] : 0;
}

static bool read_augmentation(const char *letters, struct cfi_reader *data,
			      struct common_entry *common, struct cfi_program *program)
{
	for (; *letters; letters++) {
		common->has_pads |= *letters == 'L';
		if (*letters == 'R')
			common->address_encoding = cfi_read_bytes(data, 1);
		else if (*letters == 'P')
			cfi_read_encoded(data, cfi_read_bytes(data, 1));
		else if (*letters == 'L')
			common->pads_encoding = cfi_read_bytes(data, 1);
		else if (*letters == 'S')
			program->is_signal_frame = true;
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
	program->is_signal_frame = false;
	common->has_augmentation = letters[0] == 'z';
	if (common->has_augmentation) {
		struct cfi_reader data = cfi_read_block(&reader, cfi_read_leb128(&reader, false));

		if (!read_augmentation(letters + 1, &data, common, program))
			return false;
	}
	program->common = reader;
	return common->has_augmentation || !letters[0];
}

bool cfi_read_entry(const struct cfi_reader *tables, uintptr_t entry, struct cfi_program *program)
{
	struct cfi_reader reader = open_entry(tables, entry);
	uintptr_t link = (uintptr_t)reader.at;
	uint64_t distance = cfi_read_bytes(&reader, 4);
	struct common_entry common = { 0 };

	if (!distance || !read_common_entry(open_entry(tables, link - distance), &common, program))
		return false;
	program->function_start = cfi_read_encoded(&reader, common.address_encoding);
	program->function_size = cfi_read_encoded(&reader, common.address_encoding & 0x0f);
	program->landing_pads = 0;
	if (common.has_augmentation) {
		struct cfi_reader data = cfi_read_block(&reader, cfi_read_leb128(&reader, false));
		struct cfi_reader raw = data;

		if (common.has_pads && cfi_read_encoded(&raw, common.pads_encoding & 0x0f))
			program->landing_pads = cfi_read_encoded(&data, common.pads_encoding);
	}
	program->own = reader;
	return !reader.failed;
}
