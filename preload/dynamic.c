#include "preload/dynamic.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/auxv.h>

#define VERSION_HIDDEN 0x8000

struct search {
	const char *name;
	bool prefers_old;
	const Elf64_Sym *symbols;
	const char *strings;
	const Elf64_Half *versions;
	const Elf64_Sym *found;
};

static const void *find_table(const struct link_map *object, Elf64_Sxword tag)
{
	for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
		Elf64_Addr address = entry->d_un.d_ptr;

		/* The loader relocates the entries only where the section is writable. */
		if (entry->d_tag == tag)
			return (void *)(address < object->l_addr ? address + object->l_addr :
								   address);
	}
	return NULL;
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

static void consider(struct search *search, uint32_t index)
{
	const Elf64_Sym *symbol = &search->symbols[index];
	int type = ELF64_ST_TYPE(symbol->st_info);
	bool is_old = search->versions && (search->versions[index] & VERSION_HIDDEN);

	if (symbol->st_shndx != SHN_UNDEF && (type == STT_FUNC || type == STT_GNU_IFUNC) &&
	    (is_old == search->prefers_old || !search->found) &&
	    names_equal(search->strings + symbol->st_name, search->name))
		search->found = symbol;
}

static void search_gnu_hash(struct search *search, const uint32_t *table)
{
	uint32_t bucket_count = table[0];
	uint32_t first_symbol = table[1];
	const uint32_t *buckets = table + 4 + (size_t)table[2] * 2;
	const uint32_t *hashes = buckets + bucket_count;
	uint32_t hash = 5381;

	for (const char *letter = search->name; *letter; letter++)
		hash = hash * 33 + (unsigned char)*letter;
	for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0;
	     index && index >= first_symbol; index++) {
		uint32_t stored = hashes[index - first_symbol];

		if ((stored | 1) == (hash | 1))
			consider(search, index);
		if (stored & 1)
			break;
	}
}

/* The old kind of table is rare enough to be searched from end to end. */
static void search_every_symbol(struct search *search, const uint32_t *table)
{
	for (uint32_t index = 1; index < table[1]; index++)
		consider(search, index);
}

void *dynamic_find_function(const struct link_map *object, const char *name,
			    enum version_choice version)
{
	const uint32_t *gnu_table = find_table(object, DT_GNU_HASH);
	const uint32_t *old_table = find_table(object, DT_HASH);
	struct search search = {
		.name = name,
		.prefers_old = version == OLDER_VERSION,
		.symbols = find_table(object, DT_SYMTAB),
		.strings = find_table(object, DT_STRTAB),
		.versions = find_table(object, DT_VERSYM),
	};
	void *function;

	if (!search.symbols || !search.strings)
		return NULL;
	if (gnu_table)
		search_gnu_hash(&search, gnu_table);
	else if (old_table)
		search_every_symbol(&search, old_table);
	if (!search.found)
		return NULL;
	function = (void *)(object->l_addr + search.found->st_value);
	if (ELF64_ST_TYPE(search.found->st_info) == STT_GNU_IFUNC)
		return ((void *(*)(unsigned long, void *))function)(getauxval(AT_HWCAP), NULL);
	return function;
}

bool dynamic_imports(const struct link_map *object, const char *name)
{
	const Elf64_Sym *symbols = find_table(object, DT_SYMTAB);
	const char *strings = find_table(object, DT_STRTAB);
	const uint32_t *table = find_table(object, DT_GNU_HASH);

	if (!table)
		table = find_table(object, DT_HASH);
	/* The second word of either table bounds the undefined symbols. */
	for (uint32_t index = 1; table && symbols && strings && index < table[1]; index++) {
		if (symbols[index].st_shndx == SHN_UNDEF &&
		    names_equal(strings + symbols[index].st_name, name))
			return true;
	}
	return false;
}
