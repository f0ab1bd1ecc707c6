/* The files that hold a module's names, and what is looked up in them. */
#ifndef LTTCTF_SYMBOLS_BINARY_H
#define LTTCTF_SYMBOLS_BINARY_H

#include "tools/remote/go-table.h"
#include "tools/symbols/elf-file.h"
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
	bool has_size; /* if not, it reaches to the next symbol or the end of its section */
	const struct function *function; /* once location_function() has found it */
};

struct dwarf_unit {
	struct address_range range;
	Dwarf_Die die;
};

struct dwarf_file {
	Elf *elf;
	Dwarf *dwarf;
};

struct binary {
	struct module *module;
	Elf **files; /* all that were found of the build that ran, for their symbol tables */
	size_t file_count;
	char *debug_path; /* of the one with DWARF, or NULL */
	int debug_fd; /* if that path may not reach the file; or -1 */
	struct stat debug_status;

	/* Each list is made at its first use, and sorted by address. */
	bool has_symbols;
	bool has_units;
	bool has_go_table;
	struct elf_symbol *symbols;
	size_t symbol_count;
	struct go_table go_table; /* empty unless it is a Go program */
	struct dwarf_unit *units;
	size_t unit_count;

	struct dwarf_file debug;
	struct dwarf_file shared; /* what dwz moved out of it */
	struct map cleaned_lines; /* the offsets of the line programs that are ready for libdw */
	bool lacks_split_unit;
};

/* Returns NULL, and notes the problem, if no file is the one that was traced. */
struct binary *binary_of(struct module *module);
void binary_close(struct binary *binary);

/* Where the directory that the user gave may have a copy of the module. The caller frees it. */
char *binary_kept_path(const struct module *module, const char *suffix);

/* Fills in `debug` and `shared`. Returns false, and notes any problem, if there is no DWARF to use.
 */
bool binary_open_dwarf(struct binary *binary);
void binary_note_damage(const struct binary *binary);

struct elf_symbol *binary_symbol_at(struct binary *binary, uint64_t address);
bool binary_go_frame_at(struct binary *binary, uint64_t address, struct go_frame *frame);

/* Fills in 1 to MAX_INLINED + 1 zeroed frames, with names as the file spells them. */
size_t binary_frames_at(struct binary *binary, uint64_t address, struct frame *frames);

/* The DWARF of the function that starts at the address. */
bool binary_function_at(struct binary *binary, uint64_t address, Dwarf_Die *function);

/* Among sorted items that each start with a range, the one that holds the address; or NULL. */
void *range_search(void *items, size_t count, size_t item_size, uint64_t address);

/* The directories of --symbols, then the system's, and then NULL. */
static inline const char *debug_directory(const struct symbols *symbols, size_t index)
{
	if (index < symbols->directory_count)
		return symbols->directories[index];
	return index == symbols->directory_count ? SYSTEM_DEBUG_DIRECTORY : NULL;
}

#endif
