/* Turns the names that C++ and Rust compilers give to symbols back into those of the source. */
#ifndef LTTCTF_SYMBOLS_DEMANGLE_H
#define LTTCTF_SYMBOLS_DEMANGLE_H

#include "tools/symbols/types.h"

/* Goes by the first letters only. The name may be NULL. */
bool is_mangled(const char *name);

/* Returns the name itself if it is not mangled or cannot be demangled. */
const char *demangle(struct symbols *symbols, const char *name);

#endif
