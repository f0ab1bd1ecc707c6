/* Finds and changes the words through which a loaded object reaches functions. */
#ifndef LTTCTF_PRELOAD_ELF_PATCH_H
#define LTTCTF_PRELOAD_ELF_PATCH_H

#include <link.h>
#include <stdbool.h>

typedef void object_visitor(const struct dl_phdr_info *object, const char *name, void *const *slot);

/* Shows the visitor each word that the loader fills in from a symbol. */
void object_visit_references(const struct dl_phdr_info *object, object_visitor *visit);

/* Stores a word that still has its old value, even in a read-only page. Fails if it may not. */
bool object_replace_word(const struct dl_phdr_info *object, const void *address, uint64_t old,
			 uint64_t new);

/* Must follow the function above, before the program runs on. */
void object_protect_again(void);

#endif
