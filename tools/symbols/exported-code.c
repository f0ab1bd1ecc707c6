#include "tools/symbols/exported-code.h"

#include "tools/symbols/binary.h"

/* Exported functions reach their real code within this many jumps. */
#define MAX_JUMPS 4
/* The bytes of a call through a register, if read as a distance, give a larger one. */
#define MAX_CALL_DISTANCE (64 << 20)
#define PAIR_SIZE (2 * sizeof(int32_t))

struct function_start {
	uint64_t address;
	unsigned int class;
};

/* The start of .eh_frame_hdr, as every linker writes it. Pairs of offsets from it follow. */
struct unwind_index {
	uint8_t encodings[4];
	int32_t frames;
	uint32_t count;
};

static struct section read_section(Elf_Scn *section)
{
	Elf_Data *data = section ? dw.elf_getdata(section, NULL) : NULL;
	GElf_Shdr header;

	if (!data || !data->d_buf || !dw.gelf_getshdr(section, &header))
		return (struct section){ 0 };
	return (struct section){ data->d_buf, header.sh_addr, data->d_size };
}

static int32_t word_at(const unsigned char *bytes)
{
	int32_t word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

/* The index of the unwind tables lists every function, named or not. Returns how many, or 0. */
static size_t read_index(Elf *elf, struct section *section)
{
	static const uint8_t usual[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
					 DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	struct unwind_index index;

	*section = read_section(elf_file_section(elf, ".eh_frame_hdr"));
	if (section->size < sizeof(index))
		return 0;
	memcpy(&index, section->bytes, sizeof(index));
	if (memcmp(index.encodings, usual, sizeof(usual)) != 0 ||
	    index.count > (section->size - sizeof(index)) / PAIR_SIZE)
		return 0;
	return index.count;
}

static uint64_t start_in_index(const struct section *index, size_t number)
{
	return index->address +
	       word_at(index->bytes + sizeof(struct unwind_index) + number * PAIR_SIZE);
}

static bool read_functions(struct exported_code *code, Elf *elf)
{
	struct section index;

	code->count = read_index(elf, &index);
	if (!code->count)
		return false;
	code->functions = xcalloc(code->count, sizeof(*code->functions));
	for (size_t i = 0; i < code->count; i++)
		code->functions[i].address = start_in_index(&index, i);
	return true;
}

uint64_t function_start_in(const struct binary *binary, uint64_t address)
{
	struct section index;
	size_t after = 0;

	for (size_t end = read_index(binary->files[0], &index); after < end;) {
		size_t middle = after + (end - after) / 2;

		if (start_in_index(&index, middle) <= address)
			after = middle + 1;
		else
			end = middle;
	}
	return after ? start_in_index(&index, after - 1) : 0;
}

static struct function_start *function_at(const struct exported_code *code, uint64_t address)
{
	size_t after = 0;

	for (size_t end = code->count; after < end;) {
		size_t middle = after + (end - after) / 2;

		if (code->functions[middle].address <= address)
			after = middle + 1;
		else
			end = middle;
	}
	return after ? &code->functions[after - 1] : NULL;
}

/*
 * How far a jump here would go, or 0. On x86-64 these bytes may be the middle of an instruction,
 * but then they hardly ever lead to the very start of a function.
 */
static int64_t jump_distance(const unsigned char *bytes, size_t left, bool is_arm)
{
	if (is_arm)
		return left >= 4 && (uint32_t)word_at(bytes) >> 26 == 5 ?
			       (int32_t)((uint32_t)word_at(bytes) << 6) / 16 :
			       0;
	if (left >= 2 && bytes[0] == 0xeb)
		return 2 + (int8_t)bytes[1];
	if (left >= 5 && bytes[0] == 0xe9)
		return 5 + (int64_t)word_at(bytes + 1);
	if (left >= 6 && bytes[0] == 0x0f && (bytes[1] & 0xf0) == 0x80)
		return 6 + (int64_t)word_at(bytes + 2);
	return 0;
}

static void mark(const struct exported_code *code, uint64_t start, unsigned int class,
		 int jumps_left)
{
	struct function_start *function = function_at(code, start);
	const struct section *text = &code->text;
	uint64_t end = text->address + text->size;

	if (!function || function->address != start ||
	    (function->class && function->class <= class))
		return;
	function->class = class;
	if (function + 1 < code->functions + code->count && function[1].address < end)
		end = function[1].address;
	for (uint64_t at = start; jumps_left && at >= text->address && at < end;
	     at += code->is_arm ? 4 : 1) {
		int64_t distance =
			jump_distance(text->bytes + (at - text->address), end - at, code->is_arm);

		if (distance)
			mark(code, at + distance, class, jumps_left - 1);
	}
}

static void mark_exports(struct exported_code *code, Elf *elf, export_classifier *classify)
{
	Elf_Scn *section = elf_file_section(elf, ".dynsym");
	Elf_Data *symbols = section ? dw.elf_getdata(section, NULL) : NULL;
	const char *file = dw.elf_rawfile(elf, NULL);
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!symbols || !file || !dw.gelf_getshdr(section, &header))
		return;
	code->text = read_section(elf_file_section(elf, ".text"));
	code->is_arm = (unsigned char)file[offsetof(Elf64_Ehdr, e_machine)] == EM_AARCH64;
	for (int i = 0; dw.gelf_getsym(symbols, i, &symbol); i++) {
		const char *name = dw.elf_strptr(elf, header.sh_link, symbol.st_name);
		unsigned int class =
			name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC ? classify(name) : 0;

		if (class)
			mark(code, symbol.st_value, class, MAX_JUMPS);
	}
}

bool exported_code_read(struct exported_code *code, struct module *module,
			export_classifier *classify)
{
	const struct binary *binary = binary_of(module);

	for (size_t i = 0; binary && i < binary->file_count; i++) {
		if (read_functions(code, binary->files[i])) {
			mark_exports(code, binary->files[i], classify);
			return true;
		}
	}
	return false;
}

unsigned int exported_code_class(const struct exported_code *code, uint64_t address)
{
	const struct function_start *function = function_at(code, address);

	return function ? function->class : 0;
}

bool exported_code_may_call_back(const struct exported_code *code, uint64_t address)
{
	const size_t longest_call = 6;
	uint64_t offset = address - code->text.address;
	const unsigned char *end;

	if (offset >= code->text.size || offset + 1 < longest_call)
		return false;
	/* A frame's address is the last byte of its call. */
	end = code->text.bytes + offset + 1;
	if (code->is_arm)
		return (uint32_t)word_at(end - 4) >> 26 != 0x25; /* bl */
	/* A call by distance, or through a slot at a distance; either stays within the library. */
	return (end[-5] != 0xe8 && (end[-6] != 0xff || end[-5] != 0x15)) ||
	       llabs(word_at(end - 4)) > MAX_CALL_DISTANCE;
}

void exported_code_free(struct exported_code *code)
{
	free(code->functions);
}
