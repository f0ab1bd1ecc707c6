/* Finds and changes the words through which a loaded object reaches functions. */
#ifndef LTTCTF_PRELOAD_ELF_PATCH_H
#define LTTCTF_PRELOAD_ELF_PATCH_H

#include <link.h>
#include <stdbool.h>

typedef void patch_callback(const struct dl_phdr_info *object, const char *name, void *const *slot);

/* Calls the callback for each word that the loader fills in from a symbol. */
void patch_for_each_reference(const struct dl_phdr_info *object, patch_callback *callback);

/* Replaces a word, even in a read-only page. Fails if it may not, or if it is no longer `old`. */
typedef bool patch_function(const struct dl_phdr_info *object, const void *address, uint64_t old,
			    uint64_t new);
patch_function patch_word;

/* The same in two steps. The first gives the protection that the loader left, or PROT_NONE. */
int patch_protection(const struct dl_phdr_info *object, const void *address);
bool patch_protected_word(const void *address, int protection, uint64_t old, uint64_t new);

/* The loader passes over a hidden symbol, while dynsym.h still finds it. */
bool patch_hide_symbol(const struct dl_phdr_info *object, const Elf64_Sym *symbol);

/* Restores the protection of the pages. Call it after patch_word(), before the program goes on. */
void patch_finish(void);

#endif
