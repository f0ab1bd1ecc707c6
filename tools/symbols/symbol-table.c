/* libdwfl searches a symbol table from its start for every address, so a sorted copy is kept. */
#include "tools/symbols/binary.h"

/* Ranges seldom overlap, and then not by many. */
#define MAX_OVERLAPPING 16

void *range_search(void *items, size_t count, size_t item_size, uint64_t address)
{
	size_t after = 0;

	for (size_t end = items ? count : 0; after < end;) {
		size_t middle = after + (end - after) / 2;
		const struct address_range *range = (void *)((char *)items + middle * item_size);

		if (range->start <= address)
			after = middle + 1;
		else
			end = middle;
	}
	for (size_t back = 1; back <= after && back <= MAX_OVERLAPPING; back++) {
		struct address_range *range = (void *)((char *)items + (after - back) * item_size);

		if (address - range->start < range->size)
			return range;
	}
	return NULL;
}

/* Of aliases, the one that a programmer would have written comes last, and so is found. */
static int compare_symbols(const void *left, const void *right)
{
	const struct elf_symbol *one = left;
	const struct elf_symbol *other = right;
	int underscores = (int)strspn(other->name, "_") - (int)strspn(one->name, "_");
	int length = (int)strcspn(other->name, "@") - (int)strcspn(one->name, "@");

	if (one->range.start != other->range.start)
		return one->range.start < other->range.start ? -1 : 1;
	if (one->has_size != other->has_size)
		return one->has_size ? -1 : 1;
	if (one->is_exported != other->is_exported)
		return one->is_exported ? 1 : -1;
	/* Of libc's inner names, perf and DWARF give __memmove_erms, and not __memcpy_erms. */
	if (!one->is_exported && strncmp(one->name, "__mem", strlen("__mem")) == 0 &&
	    strncmp(other->name, "__mem", strlen("__mem")) == 0)
		length = -length;
	if (underscores || length)
		return underscores ? underscores : length;
	return strcmp(other->name, one->name);
}

/* Assembly code often gives no size or type. A name that starts with $ only marks a kind of bytes.
 */
static uint64_t room_for_label(Elf *elf, const GElf_Sym *symbol, const char *name)
{
	GElf_Shdr section;

	if (name[0] == '$' || !dw.gelf_getshdr(dw.elf_getscn(elf, symbol->st_shndx), &section) ||
	    !(section.sh_flags & SHF_EXECINSTR) ||
	    symbol->st_value - section.sh_addr >= section.sh_size)
		return 0;
	return section.sh_addr + section.sh_size - symbol->st_value;
}

static void add_section(struct binary *binary, size_t *capacity, Elf *elf, Elf_Scn *section,
			const GElf_Shdr *header)
{
	Elf_Data *data = dw.elf_getdata(section, NULL);
	GElf_Sym symbol;

	for (int i = 0; data && dw.gelf_getsym(data, i, &symbol); i++) {
		const char *name = dw.elf_strptr(elf, header->sh_link, symbol.st_name);
		int type = GELF_ST_TYPE(symbol.st_info);
		uint64_t size = symbol.st_size;

		if (!name || !*name || symbol.st_shndx == SHN_UNDEF ||
		    (type != STT_FUNC && type != STT_OBJECT && type != STT_NOTYPE &&
		     type != STT_GNU_IFUNC))
			continue;
		/* Among exported symbols alone, the next one may be many functions away. */
		if (!size && header->sh_type == SHT_SYMTAB)
			size = room_for_label(elf, &symbol, name);
		if (!size)
			continue;
		binary->symbols = xgrow(binary->symbols, capacity, binary->symbol_count + 1,
					sizeof(*binary->symbols));
		binary->symbols[binary->symbol_count++] = (struct elf_symbol){
			{ symbol.st_value, size },
			name,
			GELF_ST_BIND(symbol.st_info) != STB_LOCAL && type != STT_GNU_IFUNC,
			.has_size = symbol.st_size != 0,
		};
	}
}

static void add_file(struct binary *binary, size_t *capacity, Elf *elf)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = dw.elf_nextscn(elf, section));) {
		if (dw.gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
			add_section(binary, capacity, elf, section, &header);
	}
}

/* Drops the labels inside a symbol that has a size, and ends the others at the next symbol. */
static void fit_labels(struct binary *binary)
{
	struct elf_symbol *symbols = binary->symbols;
	uint64_t covered = 0;
	size_t count = 0;

	for (size_t i = 0; i < binary->symbol_count; i++) {
		struct address_range range = symbols[i].range;
		struct elf_symbol *last = count ? &symbols[count - 1] : NULL;

		if (!symbols[i].has_size && range.start < covered)
			continue;
		if (symbols[i].has_size && range.start + range.size > covered)
			covered = range.start + range.size;
		if (last && !last->has_size && range.start - last->range.start < last->range.size)
			last->range.size = range.start - last->range.start;
		symbols[count++] = symbols[i];
	}
	binary->symbol_count = count;
}

struct elf_symbol *binary_symbol_at(struct binary *binary, uint64_t address)
{
	size_t capacity = 0;

	if (!binary->has_symbols) {
		binary->has_symbols = true;
		for (size_t i = 0; i < binary->file_count; i++)
			add_file(binary, &capacity, binary->files[i]);
		if (binary->symbols) {
			qsort(binary->symbols, binary->symbol_count, sizeof(*binary->symbols),
			      compare_symbols);
			fit_labels(binary);
		}
	}
	return range_search(binary->symbols, binary->symbol_count, sizeof(*binary->symbols),
			    address);
}

bool binary_go_frame_at(struct binary *binary, uint64_t address, struct go_frame *frame)
{
	if (!binary->has_go_table) {
		Elf *elf = binary->files[0];
		Elf_Scn *section = elf_file_section(elf, GO_TABLE_SECTION) ?:
					   elf_file_section(elf, GO_TABLE_RELOCATED_SECTION);
		Elf_Data *data = section ? dw.elf_getdata(section, NULL) : NULL;
		GElf_Shdr text;

		binary->has_go_table = true;
		if (data && data->d_buf && dw.gelf_getshdr(elf_file_section(elf, ".text"), &text))
			binary->go_table =
				(struct go_table){ data->d_buf, data->d_size, text.sh_addr };
	}
	return binary->go_table.bytes && go_table_find(&binary->go_table, address, frame);
}
