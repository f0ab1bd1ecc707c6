/* The files that hold a module's names, and what is looked up in them. */
#ifndef LTTCTF_SYMBOLS_BINARY_H
#define LTTCTF_SYMBOLS_BINARY_H

#include "tools/symbols/libdw.h"
#include "tools/symbols/types.h"

#define MAX_INLINED 64

struct address_range {
	uint64_t start;
	uint64_t size;
};

struct elf_symbol {
	struct address_range range;
	const char *name;
	bool is_exported;
};

struct dwarf_unit {
	struct address_range range;
	Dwarf_Die die;
};

struct binary {
	Elf *code; /* or a debug file, if nothing else was found */
	Elf *debug; /* the one with DWARF, which may be the same; or NULL */
	/* Each list is made at its first use, and sorted by address. */
	bool has_symbols;
	struct elf_symbol *symbols;
	size_t symbol_count;
	bool has_units;
	Dwarf *dwarf;
	struct dwarf_unit *units;
	size_t unit_count;
};

/* Returns NULL, and gives the module its problem, if no file is the one that was traced. */
struct binary *binary_of(struct module *module);
void binary_close(struct binary *binary);

const struct elf_symbol *binary_symbol_at(struct binary *binary, uint64_t address);

/* Fills in 1 to MAX_INLINED + 1 zeroed frames, with names as the file spells them. */
size_t binary_frames_at(struct binary *binary, uint64_t address, struct frame *frames);

/* Among sorted items that each start with a range, the one that holds the address; or NULL. */
void *range_search(void *items, size_t count, size_t item_size, uint64_t address);

#endif
