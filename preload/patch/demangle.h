/* Demangles C++ and Rust names, if lttctf was built with libiberty. See stub_library_function(). */
#ifndef LTTCTF_PRELOAD_PATCH_DEMANGLE_H
#define LTTCTF_PRELOAD_PATCH_DEMANGLE_H

#include <stdbool.h>
#include <stddef.h>

/* The name has no parameters. */
bool lttctf_demangle(const char *symbol, char *name, size_t size);

#endif
