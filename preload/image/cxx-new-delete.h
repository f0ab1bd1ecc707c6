/*
 * jemalloc and tcmalloc serve C++ new and delete without calling malloc() and free(). The shim
 * cannot export those operators, since it would then displace a plugin's private ones. So it sends
 * the program to the C++ library's, which reach the same allocator through the wrappers.
 */
#ifndef LTTCTF_PRELOAD_IMAGE_CXX_NEW_DELETE_H
#define LTTCTF_PRELOAD_IMAGE_CXX_NEW_DELETE_H

#include <stdbool.h>

/* For a new program, before it has threads. False if its operators still bypass malloc(). */
bool cxx_new_delete_redirect(void);

#endif
