/* Demangles C++ and Rust names, if lttctf was built with libiberty. */
#ifndef LTTCTF_SHARED_DEMANGLE_H
#define LTTCTF_SHARED_DEMANGLE_H

#include <stdbool.h>
#include <stddef.h>

/* The name has no parameters. */
bool lttctf_demangle(const char *symbol, char *name, size_t size);

#endif
