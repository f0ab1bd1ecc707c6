/* libdw and libelf, loaded when a name is first wanted. */
#ifndef LTTCTF_SYMBOLS_LIBDW_H
#define LTTCTF_SYMBOLS_LIBDW_H

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <gelf.h>

/* clang-format off */
#define LIBDW_FUNCTIONS(X) \
	X(dwarf_attr) X(dwarf_begin_elf) X(dwarf_child) X(dwarf_cu_info) X(dwarf_end) \
	X(dwarf_filesrc) X(dwarf_formref_die) X(dwarf_formstring) X(dwarf_formudata) \
	X(dwarf_get_units) X(dwarf_getsrc_die) X(dwarf_getsrcfiles) X(dwarf_getsrclines) \
	X(dwarf_lineno) X(dwarf_linesrc) X(dwarf_offdie) X(dwarf_ranges) X(dwarf_setalt) \
	X(dwarf_siblingof) X(dwarf_tag) X(dwelf_dwarf_gnu_debugaltlink) X(dwelf_elf_begin) \
	X(dwelf_elf_gnu_build_id) X(dwelf_elf_gnu_debuglink) X(elf_begin) X(elf_cntl) \
	X(elf_compress) X(elf_end) X(elf_getdata) X(elf_getscn) X(elf_getshdrstrndx) X(elf_kind) \
	X(elf_nextscn) X(elf_rawfile) X(elf_strptr) X(elf_version) X(gelf_getchdr) X(gelf_getphdr) \
	X(gelf_getshdr) X(gelf_getsym)
#define LIBDW_MEMBER(function) __typeof__(&function) function;
/* clang-format on */

extern struct libdw {
	LIBDW_FUNCTIONS(LIBDW_MEMBER)
} dw;

/* Fills in `dw`. Returns NULL, or why it cannot. */
const char *libdw_load(void);

#endif
