/* Lists a module's functions, from its own symbol tables and from its separate debug file. */
#ifndef LTTCTF_PRELOAD_FUNCTION_SYMBOLS_H
#define LTTCTF_PRELOAD_FUNCTION_SYMBOLS_H

#include "preload/patch/module.h"

typedef void symbol_callback(const Elf64_Sym *symbol, const char *name, bool is_exported,
			     void *context);

/* Exported names come first and local ones last. A function may come several times. */
void symbols_for_each(const struct patch_module *module, bool only_exported,
		      symbol_callback *callback, void *context);

/* The symbol without its parameters, in memory that the next call reuses; NULL if it is not
 * mangled. */
const char *symbols_demangle(const char *symbol);

#endif
