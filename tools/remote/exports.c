#include "tools/remote/exports.h"

#include <string.h>

#include "tools/common/alloc.h"

#define MAX_DYNAMIC_ENTRIES 1024
#define MAX_CHAIN_LENGTH 4096
#define MAX_NAME_SIZE 256
#define VERSION_IS_HIDDEN 0x8000

struct lookup {
	const struct remote_file *file;
	const char *name;
	uint64_t symbols, strings, versions, gnu_hash, hash;
	Elf64_Sym found;
};

static void read_dynamic(struct lookup *lookup, uint64_t base)
{
	const Elf64_Phdr *segment = remote_file_segment(lookup->file, PT_DYNAMIC);
	Elf64_Dyn entry;

	for (size_t i = 0; segment && i < MAX_DYNAMIC_ENTRIES &&
			   remote_file_read(lookup->file, segment->p_vaddr + i * sizeof(entry),
					    &entry, sizeof(entry)) &&
			   entry.d_tag != DT_NULL;
	     i++) {
		uint64_t address = entry.d_un.d_ptr;

		/* In memory, glibc's loader has added the base. */
		if (lookup->file->fd < 0 && address >= base)
			address -= base;
		if (entry.d_tag == DT_SYMTAB)
			lookup->symbols = address;
		else if (entry.d_tag == DT_STRTAB)
			lookup->strings = address;
		else if (entry.d_tag == DT_VERSYM)
			lookup->versions = address;
		else if (entry.d_tag == DT_GNU_HASH)
			lookup->gnu_hash = address;
		else if (entry.d_tag == DT_HASH)
			lookup->hash = address;
	}
}

static uint32_t word_at(const struct lookup *lookup, uint64_t table, uint64_t index)
{
	uint32_t word;

	return remote_file_read(lookup->file, table + index * sizeof(word), &word, sizeof(word)) ?
		       word :
		       0;
}

static bool is_wanted(struct lookup *lookup, uint64_t index)
{
	const struct remote_file *file = lookup->file;
	size_t size = strlen(lookup->name) + 1;
	Elf64_Sym *symbol = &lookup->found;
	char name[MAX_NAME_SIZE];
	uint16_t version = 0;

	if (lookup->versions)
		remote_file_read(file, lookup->versions + index * sizeof(version), &version,
				 sizeof(version));
	return !(version & VERSION_IS_HIDDEN) && size <= sizeof(name) &&
	       remote_file_read(file, lookup->symbols + index * sizeof(*symbol), symbol,
				sizeof(*symbol)) &&
	       symbol->st_shndx != SHN_UNDEF &&
	       remote_file_read(file, lookup->strings + symbol->st_name, name, size) &&
	       memcmp(name, lookup->name, size) == 0;
}

/* Four words of header, a Bloom filter of 64-bit words, the buckets, and a hash for each symbol. */
static bool search_gnu_table(struct lookup *lookup)
{
	uint64_t table = lookup->gnu_hash;
	uint32_t bucket_count = word_at(lookup, table, 0);
	uint32_t first_symbol = word_at(lookup, table, 1);
	uint64_t buckets = 4 + 2 * (uint64_t)word_at(lookup, table, 2);
	uint32_t hash = 5381;
	uint32_t index;

	for (const char *letter = lookup->name; *letter; letter++)
		hash = hash * 33 + (unsigned char)*letter;
	index = bucket_count ? word_at(lookup, table, buckets + hash % bucket_count) : 0;
	for (int i = 0; index && i < MAX_CHAIN_LENGTH; i++, index++) {
		uint32_t own =
			word_at(lookup, table, buckets + bucket_count + index - first_symbol);

		if ((own | 1) == (hash | 1) && is_wanted(lookup, index))
			return true;
		if (own & 1)
			break;
	}
	return false;
}

/* Two words of header, the buckets, and the next in its chain for each symbol. */
static bool search_old_table(struct lookup *lookup)
{
	uint64_t bucket_count = word_at(lookup, lookup->hash, 0);
	uint32_t hash = 0;
	uint32_t index;

	for (const char *letter = lookup->name; *letter; letter++) {
		hash = (hash << 4) + (unsigned char)*letter;
		hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
	}
	index = bucket_count ? word_at(lookup, lookup->hash, 2 + hash % bucket_count) : 0;
	for (int i = 0; index && i < MAX_CHAIN_LENGTH; i++) {
		if (is_wanted(lookup, index))
			return true;
		index = word_at(lookup, lookup->hash, 2 + bucket_count + index);
	}
	return false;
}

static bool find(const struct remote_module *module, struct lookup *lookup)
{
	lookup->file = module ? module->file : NULL;
	if (!lookup->file)
		return false;
	read_dynamic(lookup, module->base);
	return lookup->gnu_hash ? search_gnu_table(lookup) :
				  lookup->hash && search_old_table(lookup);
}

uint64_t remote_export(const struct remote_module *module, const char *name, uint64_t *size)
{
	struct lookup lookup = { .name = name };
	const Elf64_Sym *symbol = &lookup.found;

	if (!find(module, &lookup) || ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ||
	    ELF64_ST_TYPE(symbol->st_info) == STT_TLS ||
	    symbol->st_value - lookup.file->start >= lookup.file->size)
		return 0;
	if (size)
		*size = symbol->st_size;
	return module->base + symbol->st_value;
}

bool remote_export_tls(const struct remote_module *module, const char *name, uint64_t *offset)
{
	struct lookup lookup = { .name = name };

	if (!find(module, &lookup) || ELF64_ST_TYPE(lookup.found.st_info) != STT_TLS)
		return false;
	*offset = lookup.found.st_value;
	return true;
}
