#include "preload/elf/binding.h"

#include <string.h>
#include <sys/auxv.h>

#include "preload/base/safe-read.h"
#include "preload/elf/dynsym.h"

/* A reference with no version takes the first one that an object defines, or none. */
#define OLDEST_VERSION 2

/* glibc's struct r_scope_elem, and the members l_scope_mem to l_scope of its private link map. */
struct scope {
	const struct link_map *const *objects;
	unsigned int count;
};

struct scopes {
	const struct scope *room[4];
	size_t capacity;
	const struct scope *const *list;
};

#define LARGEST_LINK_MAP 2048

struct lookup {
	const char *name;
	const char *version; /* or NULL */
	const struct link_map *object;
	const Elf64_Sym *match;
};

static const char *name_of(const struct link_map *library)
{
	const char *strings = dynamic_table(library, DT_STRTAB);
	uint64_t soname = dynamic_value(library, DT_SONAME);

	return basename(soname ? strings + soname : library->l_name);
}

static bool needs(const struct link_map *object, const struct link_map *library)
{
	const char *strings = dynamic_table(object, DT_STRTAB);
	const char *name = name_of(library);

	for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == DT_NEEDED &&
		    strcmp(basename(strings + entry->d_un.d_val), name) == 0)
			return true;
	}
	return false;
}

/* A second library of one name is not the one that was needed, but a copy that dlopen() loaded. */
static bool is_needed_by_earlier(const struct link_map *library)
{
	bool is_needed = false;

	for (const struct link_map *object = library->l_prev; object; object = object->l_prev) {
		if (strcmp(name_of(object), name_of(library)) == 0)
			return false;
		is_needed = is_needed || needs(object, library);
	}
	return is_needed;
}

/* The loader lists itself among them. Each one after it is there because another needs it. */
static const struct link_map *last_initial(void)
{
	static const struct link_map *last;
	const struct link_map *object = _r_debug.r_map;

	if (last)
		return last;
	while (object->l_next && object->l_addr != _r_debug.r_ldbase)
		object = object->l_next;
	while (object->l_next && is_needed_by_earlier(object->l_next))
		object = object->l_next;
	return last = object;
}

bool binding_is_initial(const struct link_map *object)
{
	const struct link_map *earlier = last_initial();

	while (earlier && earlier != object)
		earlier = earlier->l_prev;
	return earlier != NULL;
}

/* They are recognized in the program's link map, where the list has not outgrown its room. */
static const struct scope *const *scopes_of(const struct link_map *object)
{
	static size_t offset;

	for (size_t at = sizeof(*object); !offset && at < LARGEST_LINK_MAP; at += sizeof(void *)) {
		const struct scopes *guess = (const void *)((const char *)_r_debug.r_map + at);

		if (!safe_can_read(guess, sizeof(*guess)))
			break;
		if (guess->list == guess->room && guess->capacity == 4)
			offset = at;
	}
	return offset ? ((const struct scopes *)((const char *)object + offset))->list : NULL;
}

static const char *needed_version(const struct link_map *object, Elf64_Half number)
{
	const char *file = dynamic_table(object, DT_VERNEED);

	for (uint64_t files = dynamic_value(object, DT_VERNEEDNUM); files; files--) {
		const Elf64_Verneed *need = (const void *)file;
		const char *item = file + need->vn_aux;

		for (unsigned int i = 0; i < need->vn_cnt; i++) {
			const Elf64_Vernaux *version = (const void *)item;

			if (version->vna_other == number)
				return (const char *)dynamic_table(object, DT_STRTAB) +
				       version->vna_name;
			item += version->vna_next;
		}
		file += need->vn_next;
	}
	return NULL;
}

static const char *defined_version(const struct link_map *object, Elf64_Half number)
{
	const char *item = dynamic_table(object, DT_VERDEF);

	for (uint64_t left = dynamic_value(object, DT_VERDEFNUM); left; left--) {
		const Elf64_Verdef *version = (const void *)item;

		if (version->vd_ndx == number && !(version->vd_flags & VER_FLG_BASE))
			return (const char *)dynamic_table(object, DT_STRTAB) +
			       ((const Elf64_Verdaux *)(item + version->vd_aux))->vda_name;
		item += version->vd_next;
	}
	return NULL;
}

static Elf64_Half version_of(const struct link_map *object, size_t symbol_index)
{
	const Elf64_Half *versions = dynamic_table(object, DT_VERSYM);

	return versions ? versions[symbol_index] : VER_NDX_GLOBAL;
}

/* As check_match() in the loader. */
static void consider(const Elf64_Sym *symbol, void *context)
{
	struct lookup *lookup = context;
	const Elf64_Sym *symbols = dynamic_table(lookup->object, DT_SYMTAB);
	Elf64_Half version = version_of(lookup->object, symbol - symbols);
	Elf64_Half number = version & ~VERSION_HIDDEN;
	const char *name = lookup->version ? defined_version(lookup->object, number) : NULL;

	if (ELF64_ST_VISIBILITY(symbol->st_other) == STV_HIDDEN)
		return;
	if (name ? strcmp(name, lookup->version) == 0 :
		   (!lookup->version && number <= OLDEST_VERSION) ||
			    (!lookup->match && !(version & VERSION_HIDDEN)))
		lookup->match = symbol;
}

static bool look_in(struct lookup *lookup, const struct link_map *object)
{
	lookup->object = object;
	dynsym_for_each_version(object, lookup->name, consider, lookup);
	return lookup->match != NULL;
}

static bool look_in_initial(struct lookup *lookup)
{
	for (const struct link_map *object = _r_debug.r_map;; object = object->l_next) {
		/* The vDSO is in no scope. */
		if (object->l_addr != getauxval(AT_SYSINFO_EHDR) && look_in(lookup, object))
			return true;
		if (object == last_initial())
			return false;
	}
}

static bool look_in_scopes(struct lookup *lookup, const struct link_map *object)
{
	for (const struct scope *const *scope = scopes_of(object); scope && *scope; scope++) {
		for (unsigned int i = 0; i < (*scope)->count; i++) {
			const struct link_map *other = (*scope)->objects[i];

			if (look_in(lookup, other))
				return other == object || binding_is_initial(other) ||
				       needs(object, other);
		}
	}
	return false;
}

void *binding_predict(const struct link_map *object, size_t symbol_index)
{
	const Elf64_Sym *symbols = dynamic_table(object, DT_SYMTAB);
	const char *strings = dynamic_table(object, DT_STRTAB);
	Elf64_Half number = version_of(object, symbol_index) & ~VERSION_HIDDEN;
	struct lookup lookup = {
		.name = strings + symbols[symbol_index].st_name,
		.version = needed_version(object, number) ?: defined_version(object, number),
	};

	if (binding_is_initial(object) ? look_in_initial(&lookup) : look_in_scopes(&lookup, object))
		return dynsym_address(lookup.object, lookup.match);
	return NULL;
}
