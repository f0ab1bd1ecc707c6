/*
 * jemalloc and tcmalloc serve C++ new and delete without calling malloc() and free(). The shim
 * cannot export those operators, since it would then displace a plugin's private ones. So it sends
 * the program to the C++ library's, which reach the same allocator through the wrappers.
 */
#ifndef LTTCTF_PRELOAD_IMAGE_CXX_NEW_DELETE_H
#define LTTCTF_PRELOAD_IMAGE_CXX_NEW_DELETE_H

#include <stdbool.h>

/* Needs the process lock. False if the program's operators still bypass malloc(). */
bool cxx_new_delete_redirect(void);

static inline bool cxx_is_new_or_delete(const char *name)
{
	return name[0] == '_' && name[1] == 'Z' && (name[2] == 'n' || name[2] == 'd');
}

/* For a late shim that only finds the way. This gives what to call instead, or the function. */
void *cxx_new_delete_route(const char *name, void *function);

#endif
