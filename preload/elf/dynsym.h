/* Reads a loaded object's dynamic symbol table. It calls nothing that a program could interpose. */
#ifndef LTTCTF_PRELOAD_ELF_DYNSYM_H
#define LTTCTF_PRELOAD_ELF_DYNSYM_H

#include <link.h>
#include <stdbool.h>

/* The function's default version, or else an old one. NULL if the object does not define it. */
void *dynsym_find_function(const struct link_map *object, const char *name);

/* The same, but with `prefers_old` an old version comes first. */
void *dynsym_find_version(const struct link_map *object, const char *name, bool prefers_old);

/* NULL if the object has no such thread-local variable. */
const Elf64_Sym *dynsym_find_thread_local(const struct link_map *object, const char *name);

/* In a table of versions, this marks one that is not the default. */
#define VERSION_HIDDEN 0x8000

typedef void dynsym_callback(const Elf64_Sym *symbol, void *context);

/* Calls the callback for every version of the function. */
void dynsym_for_each_version(const struct link_map *object, const char *name,
			     dynsym_callback *callback, void *context);

void *dynsym_address(const struct link_map *object, const Elf64_Sym *symbol);

/* The dynamic section's entry of that tag, as a number or as an address; 0 if there is none. */
uint64_t dynamic_value(const struct link_map *object, Elf64_Sxword tag);
const void *dynamic_table(const struct link_map *object, Elf64_Sxword tag);

/* How many symbols the table has. */
size_t dynsym_count(const struct link_map *object);

/* The undefined symbols are among this many at the table's start. */
size_t dynsym_import_count(const struct link_map *object);

bool dynsym_imports(const struct link_map *object, const char *name);

/* Whether the object defines the function, but hides it from the loader. */
bool dynsym_is_hidden(const struct link_map *object, const char *name);

static inline bool dynsym_is_libc(const struct link_map *object)
{
	return dynsym_find_function(object, "gnu_get_libc_version");
}

#endif
