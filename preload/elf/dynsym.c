#include "preload/elf/dynsym.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/auxv.h>

struct search {
	const char *name;
	unsigned int types; /* a bit for each STT_ value */
	const Elf64_Sym *symbols;
	const char *strings;
	dynsym_callback *callback;
	void *context;
};

uint64_t dynamic_value(const struct link_map *object, Elf64_Sxword tag)
{
	for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	}
	return 0;
}

/* The loader relocates the entries only where the section is writable. */
static const void *table_at(const struct link_map *object, Elf64_Addr address)
{
	return (void *)(address && address < object->l_addr ? address + object->l_addr : address);
}

const void *dynamic_table(const struct link_map *object, Elf64_Sxword tag)
{
	return table_at(object, dynamic_value(object, tag));
}

/* Sanitizers intercept strcmp(), and may be starting up themselves. */
static bool names_equal(const char *left, const char *right)
{
	while (*left && *left == *right) {
		left++;
		right++;
	}
	return *left == *right;
}

static void check_symbol(struct search *search, uint32_t index)
{
	const Elf64_Sym *symbol = &search->symbols[index];
	int type = ELF64_ST_TYPE(symbol->st_info);

	if (symbol->st_shndx != SHN_UNDEF && search->types & 1U << type &&
	    names_equal(search->strings + symbol->st_name, search->name))
		search->callback(symbol, search->context);
}

static void search_gnu_hash(struct search *search, const uint32_t *table)
{
	uint32_t bucket_count = table[0];
	uint32_t first_symbol = table[1];
	const uint64_t *filter = (const uint64_t *)(table + 4);
	const uint32_t *buckets = table + 4 + (size_t)table[2] * 2;
	const uint32_t *hashes = buckets + bucket_count;
	uint32_t hash = 5381;

	for (const char *byte = search->name; *byte; byte++)
		hash = hash * 33 + (unsigned char)*byte;
	/* The table's Bloom filter rules out most names. */
	if (!table[2] || !(filter[hash / 64 & (table[2] - 1)] >> hash % 64 & 1))
		return;
	for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0;
	     index && index >= first_symbol; index++) {
		uint32_t stored = hashes[index - first_symbol];

		if ((stored | 1) == (hash | 1))
			check_symbol(search, index);
		if (stored & 1)
			break;
	}
}

/* The old kind of table is rare enough to be searched from end to end. */
static void search_every_symbol(struct search *search, const uint32_t *table)
{
	for (uint32_t index = 1; index < table[1]; index++)
		check_symbol(search, index);
}

static void for_each_symbol(const struct link_map *object, const char *name, unsigned int types,
			    dynsym_callback *callback, void *context)
{
	struct search search = {
		.name = name, .types = types, .callback = callback, .context = context
	};
	const uint32_t *gnu_table = NULL;
	const uint32_t *old_table;

	/* In one pass, since an attach makes thousands of these searches. */
	for (const Elf64_Dyn *entry = object->l_ld;
	     entry && entry->d_tag != DT_NULL && !(gnu_table && search.symbols && search.strings);
	     entry++) {
		if (entry->d_tag == DT_GNU_HASH)
			gnu_table = table_at(object, entry->d_un.d_ptr);
		else if (entry->d_tag == DT_SYMTAB)
			search.symbols = table_at(object, entry->d_un.d_ptr);
		else if (entry->d_tag == DT_STRTAB)
			search.strings = table_at(object, entry->d_un.d_ptr);
	}
	if (!search.symbols || !search.strings)
		return;
	if (gnu_table)
		search_gnu_hash(&search, gnu_table);
	else if ((old_table = dynamic_table(object, DT_HASH)))
		search_every_symbol(&search, old_table);
}

void dynsym_for_each_version(const struct link_map *object, const char *name,
			     dynsym_callback *callback, void *context)
{
	for_each_symbol(object, name, 1U << STT_FUNC | 1U << STT_GNU_IFUNC, callback, context);
}

void *dynsym_address(const struct link_map *object, const Elf64_Sym *symbol)
{
	void *function = (void *)(object->l_addr + symbol->st_value);

	if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
		return ((void *(*)(unsigned long, void *))function)(getauxval(AT_HWCAP), NULL);
	return function;
}

struct choice {
	const struct link_map *object;
	bool prefers_old;
	const Elf64_Sym *symbol;
};

static void choose_version(const Elf64_Sym *symbol, void *context)
{
	struct choice *choice = context;
	const Elf64_Sym *symbols = dynamic_table(choice->object, DT_SYMTAB);
	const Elf64_Half *versions = dynamic_table(choice->object, DT_VERSYM);
	bool is_old = versions && (versions[symbol - symbols] & VERSION_HIDDEN);

	if (!choice->symbol || is_old == choice->prefers_old)
		choice->symbol = symbol;
}

void *dynsym_find_version(const struct link_map *object, const char *name, bool prefers_old)
{
	struct choice choice = { object, prefers_old, NULL };

	dynsym_for_each_version(object, name, choose_version, &choice);
	return choice.symbol ? dynsym_address(object, choice.symbol) : NULL;
}

void *dynsym_find_function(const struct link_map *object, const char *name)
{
	return dynsym_find_version(object, name, false);
}

const Elf64_Sym *dynsym_find_thread_local(const struct link_map *object, const char *name)
{
	struct choice choice = { object, false, NULL };

	for_each_symbol(object, name, 1U << STT_TLS, choose_version, &choice);
	return choice.symbol;
}

size_t dynsym_count(const struct link_map *object)
{
	const uint32_t *table = dynamic_table(object, DT_GNU_HASH);
	const uint32_t *buckets;
	uint32_t last = 0;

	if (!table)
		return ((const uint32_t *)dynamic_table(object, DT_HASH))[1];
	buckets = table + 4 + (size_t)table[2] * 2;
	for (uint32_t i = 0; i < table[0]; i++)
		last = buckets[i] > last ? buckets[i] : last;
	/* The last hash of a bucket is odd. */
	while (last && !(buckets[table[0] + last - table[1]] & 1))
		last++;
	return last ? last + 1 : table[1];
}

size_t dynsym_import_count(const struct link_map *object)
{
	const uint32_t *table =
		dynamic_table(object, DT_GNU_HASH) ?: dynamic_table(object, DT_HASH);

	/* The second word of either table bounds the undefined symbols. */
	return table && dynamic_value(object, DT_SYMTAB) && dynamic_value(object, DT_STRTAB) ?
		       table[1] :
		       0;
}

bool dynsym_imports(const struct link_map *object, const char *name)
{
	const Elf64_Sym *symbols = dynamic_table(object, DT_SYMTAB);
	const char *strings = dynamic_table(object, DT_STRTAB);
	size_t count = dynsym_import_count(object);

	for (size_t index = 1; index < count; index++) {
		if (symbols[index].st_shndx == SHN_UNDEF &&
		    names_equal(strings + symbols[index].st_name, name))
			return true;
	}
	return false;
}

bool dynsym_is_hidden(const struct link_map *object, const char *name)
{
	struct choice choice = { object, false, NULL };

	dynsym_for_each_version(object, name, choose_version, &choice);
	return choice.symbol && ELF64_ST_VISIBILITY(choice.symbol->st_other) == STV_HIDDEN;
}
