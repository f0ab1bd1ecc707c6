#include "liblttctf/shared/usdt-file.h"

#include <string.h>

#include "liblttctf/shared/sys.h"

#define NOTE_OWNER "stapsdt"
#define NOTE_TYPE 3
#define BASE_SECTION ".stapsdt.base"
#define NOTE_SECTION ".note.stapsdt"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.$"

/* The provider, the name and the arguments follow, each with a terminator. */
struct note_addresses {
	uint64_t site;
	uint64_t base; /* where BASE_SECTION was when the note was linked */
	uint64_t semaphore;
};

struct search {
	struct lttctf_usdt_file *file;
	uint64_t base; /* where BASE_SECTION is now, or 0 */
	struct lttctf_usdt_site *sites;
	size_t room;
	size_t count;
};

static bool read_header(struct lttctf_usdt_file *file)
{
	const void *bytes = file->load(file->context, 0, sizeof(file->header));
	const Elf64_Ehdr *header = &file->header;

	if (!bytes)
		return false;
	memcpy(&file->header, bytes, sizeof(file->header));
	if (memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
	    header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_ident[EI_DATA] == ELFDATA2LSB &&
	    header->e_shentsize == sizeof(Elf64_Shdr))
		file->sections = file->load(file->context, header->e_shoff,
					    header->e_shnum * sizeof(Elf64_Shdr));
	return file->sections;
}

/* One that does not exist is empty. */
static Elf64_Shdr section_at(const struct lttctf_usdt_file *file, size_t index)
{
	Elf64_Shdr section = { 0 };

	if (index < file->header.e_shnum)
		memcpy(&section, file->sections + index * sizeof(section), sizeof(section));
	return section;
}

static const char *load_section(const struct lttctf_usdt_file *file, const Elf64_Shdr *section)
{
	return file->load(file->context, section->sh_offset, section->sh_size);
}

static bool table_has_at(const char *table, size_t size, uint32_t offset, const char *name,
			 size_t length)
{
	return offset < size && length < size - offset && table[offset + length] == '\0' &&
	       memcmp(table + offset, name, length) == 0;
}

/* Returns NULL if the text does not end in time. */
static const char *take_text(const char **at, const char *end)
{
	const char *text = *at;
	const char *terminator = memchr(text, '\0', end - text);

	*at = terminator ? terminator + 1 : end;
	return terminator ? text : NULL;
}

static bool is_name(const char *text)
{
	size_t length = text ? strspn(text, NAME_LETTERS) : 0;

	return length && length <= LTTCTF_USDT_MAX_NAME && !text[length];
}

static bool add_site(struct search *search, const char *at, size_t size)
{
	struct lttctf_usdt_arguments arguments;
	struct lttctf_usdt_site site = { 0 };
	const char *end = at + size;
	struct note_addresses note;
	uint64_t moved;

	if (size < sizeof(note) || search->count == LTTCTF_USDT_MAX_SITES)
		return false;
	memcpy(&note, at, sizeof(note));
	at += sizeof(note);
	/* prelink moves the sections, and leaves the notes as they are. */
	moved = search->base && note.base ? search->base - note.base : 0;
	site.address = note.site + moved;
	site.semaphore = note.semaphore ? note.semaphore + moved : 0;
	site.provider = take_text(&at, end);
	site.name = take_text(&at, end);
	site.arguments = take_text(&at, end);
	if (!is_name(site.provider) || !is_name(site.name) || !site.arguments ||
	    !lttctf_usdt_parse_arguments(site.arguments, &arguments))
		return false;
	/* A linker leaves the note of code that it has dropped, with no address. */
	if (!note.site && search->file->header.e_type != ET_REL)
		return true;
	if (search->count < search->room)
		search->sites[search->count] = site;
	search->count++;
	return true;
}

static bool read_notes(struct search *search, const char *notes, uint64_t size)
{
	Elf64_Nhdr note;
	uint64_t at = 0;

	while (notes && at + sizeof(note) <= size) {
		const char *owner = notes + at + sizeof(note);
		uint64_t content;

		memcpy(&note, notes + at, sizeof(note));
		content = at + sizeof(note) + lttctf_round_up(note.n_namesz, 4);
		if (content + note.n_descsz > size)
			return false;
		if (note.n_type == NOTE_TYPE && note.n_namesz == sizeof(NOTE_OWNER) &&
		    memcmp(owner, NOTE_OWNER, sizeof(NOTE_OWNER)) == 0)
			search->file->skipped += !add_site(search, notes + content, note.n_descsz);
		at = content + lttctf_round_up(note.n_descsz, 4);
	}
	return at >= size;
}

size_t lttctf_usdt_find_sites(struct lttctf_usdt_file *file, struct lttctf_usdt_site *sites,
			      size_t room)
{
	struct search search = { file, .sites = sites, .room = room };
	Elf64_Shdr table;
	const char *names;

	file->skipped = 0;
	if (!file->sections && !read_header(file))
		return 0;
	table = section_at(file, file->header.e_shstrndx);
	names = load_section(file, &table);
	for (size_t i = 0; names && i < file->header.e_shnum; i++) {
		Elf64_Shdr section = section_at(file, i);

		if (table_has_at(names, table.sh_size, section.sh_name, BASE_SECTION,
				 strlen(BASE_SECTION)))
			search.base = section.sh_addr;
	}
	for (size_t i = 0; names && i < file->header.e_shnum; i++) {
		Elf64_Shdr section = section_at(file, i);

		if (section.sh_type == SHT_NOTE &&
		    table_has_at(names, table.sh_size, section.sh_name, NOTE_SECTION,
				 strlen(NOTE_SECTION)))
			file->skipped +=
				!read_notes(&search, load_section(file, &section), section.sh_size);
	}
	return search.count;
}

struct lttctf_usdt_symbols lttctf_usdt_read_symbols(struct lttctf_usdt_file *file, uint32_t type)
{
	struct lttctf_usdt_symbols symbols = { 0 };
	Elf64_Shdr table = { 0 };
	Elf64_Shdr names;

	if (!file->sections && !read_header(file))
		return symbols;
	for (size_t i = 0; i < file->header.e_shnum && table.sh_type != type; i++)
		table = section_at(file, i);
	if (table.sh_type != type)
		return symbols;
	names = section_at(file, table.sh_link);
	symbols.entries = load_section(file, &table);
	symbols.names = load_section(file, &names);
	symbols.names_size = names.sh_size;
	if (symbols.entries && symbols.names && names.sh_size && !symbols.names[names.sh_size - 1])
		symbols.count = table.sh_size / sizeof(Elf64_Sym);
	return symbols;
}

/* Returns 0 if there is none, or if several source files each have one. */
static uint64_t find_symbol(struct lttctf_usdt_file *file, const char *name, size_t length)
{
	const struct lttctf_usdt_symbols *symbols = &file->symbols;
	uint64_t address = 0;

	if (!file->has_read_symbols)
		file->symbols = lttctf_usdt_read_symbols(file, SHT_SYMTAB);
	if (!file->has_read_symbols && !symbols->count)
		file->symbols = lttctf_usdt_read_symbols(file, SHT_DYNSYM);
	file->has_read_symbols = true;
	for (size_t i = 0; i < symbols->count; i++) {
		Elf64_Sym symbol;

		memcpy(&symbol, symbols->entries + i * sizeof(symbol), sizeof(symbol));
		if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= SHN_LORESERVE ||
		    ELF64_ST_TYPE(symbol.st_info) == STT_TLS ||
		    !table_has_at(symbols->names, symbols->names_size, symbol.st_name, name,
				  length))
			continue;
		if (address && address != symbol.st_value)
			return 0;
		address = symbol.st_value;
	}
	return address;
}

void lttctf_usdt_locate_arguments(struct lttctf_usdt_file *file,
				  const struct lttctf_usdt_site *site, uint64_t base,
				  struct lttctf_usdt_arguments *arguments)
{
	lttctf_usdt_parse_arguments(site->arguments, arguments);
	for (unsigned int i = 0; i < arguments->count; i++) {
		struct lttctf_usdt_argument *argument = &arguments->items[i];
		uint64_t address;

		if (!argument->symbol || argument->place == LTTCTF_USDT_UNKNOWN)
			continue;
		address = find_symbol(file, argument->symbol, argument->symbol_length);
		argument->offset += base + address;
		if (!address)
			argument->place = LTTCTF_USDT_UNKNOWN;
	}
}
