/*
 * Puts closures in the place of traced functions, by changing each definition in its object's
 * dynamic symbol table and the references that the loader has already bound to it. The loader does
 * the rest, so scopes, versions and weak references mean what they mean untraced.
 */
#ifndef LTTCTF_PRELOAD_CALL_BIND_H
#define LTTCTF_PRELOAD_CALL_BIND_H

#include <stddef.h>

/* How many were loaded before the object that holds the address. NULL counts them all. */
size_t call_count_objects_before(const void *address);

/* Every loaded object must be relocated, and no other thread may be loading one. */
void call_bind_new_objects(void);

#endif
