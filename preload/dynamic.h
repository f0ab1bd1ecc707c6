/* Reads a loaded object's dynamic symbol table. It calls nothing that a program could interpose. */
#ifndef LTTCTF_PRELOAD_DYNAMIC_H
#define LTTCTF_PRELOAD_DYNAMIC_H

#include <link.h>

/* The function's default version, or else an old one. NULL if the object does not define it. */
void *dynamic_find_function(const struct link_map *object, const char *name);

#endif
