/* Names for the addresses in traces. No binary is opened before one of its names is wanted. */
#ifndef LTTCTF_SYMBOLS_SYMBOLS_H
#define LTTCTF_SYMBOLS_SYMBOLS_H

#include "tools/symbols/types.h"

/* A further place to look for binaries. Returns NULL, or a message for the caller to free. */
char *symbols_add_directory(struct symbols *symbols, const char *path);
void symbols_free(struct symbols *symbols);

/* Why some frame lacks a name or a line, or NULL after the last reason. `*at` starts as 0. */
const char *symbols_next_problem(const struct symbols *symbols, size_t *at);

struct location *symbols_location(struct symbols *symbols, struct module *module, uint64_t address);

/* A place outside every module, with a name that lasts as long as the symbols. */
struct location *symbols_named_location(struct symbols *symbols, const char *name,
					uint64_t address);

/* Without a symbol version, and demangled. Returns NULL for NULL. */
const char *symbols_readable_name(struct symbols *symbols, const char *name);

/* At least one: the inlined functions, innermost first, and then the one that holds them. */
const struct frame *location_frames(struct location *location, size_t *count);

/* The function or variable that holds the place, from the symbol table alone; or NULL. */
const char *location_symbol(struct location *location, uint64_t *offset);

static inline bool location_is_in(const struct location *location, const char *name_prefix)
{
	return location->module &&
	       strncmp(location->module->name, name_prefix, strlen(name_prefix)) == 0;
}

#endif
