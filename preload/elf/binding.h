/*
 * Tells what the loader would bind a lazy slot to, without binding it. The loader's list of objects
 * must not change meanwhile.
 */
#ifndef LTTCTF_PRELOAD_ELF_BINDING_H
#define LTTCTF_PRELOAD_ELF_BINDING_H

#include <link.h>
#include <stdbool.h>

/* Whether it was loaded with the program, and so is never unloaded. */
bool binding_is_initial(const struct link_map *object);

/*
 * The function for one of the object's symbols. It is NULL if there is none, if the object's scopes
 * cannot be read, or if only a real binding would keep the function's object loaded.
 */
void *binding_predict(const struct link_map *object, size_t symbol_index);

#endif
