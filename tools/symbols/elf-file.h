/* Opens an ELF file, and answers simple questions about it. */
#ifndef LTTCTF_SYMBOLS_ELF_FILE_H
#define LTTCTF_SYMBOLS_ELF_FILE_H

#include <stdbool.h>
#include <sys/stat.h>

#include "tools/symbols/libdw.h"

#define MAX_BUILD_ID_SIZE 64
#define BUILD_ID_TEXT_SIZE (2 * MAX_BUILD_ID_SIZE + 1)

/*
 * Returns NULL with errno set, to ENOEXEC if the file is not ELF. No descriptor stays open. With
 * `dwarf`, also opens the DWARF if it can, and the sections' bytes may be changed in memory.
 */
Elf *elf_file_open(const char *path, struct stat *status, Dwarf **dwarf);

/* The same for a file that is open already. */
Elf *elf_file_open_descriptor(int fd, struct stat *status, Dwarf **dwarf);

bool elf_file_is_truncated(Elf *elf);

/* The file that is packed in a .gnu_debugdata section (MiniDebugInfo), or NULL. */
Elf *elf_file_unpack(Elf_Scn *section);

/* Also finds .zdebug_NAME for .debug_NAME. Returns NULL if the file has no bytes of it. */
Elf_Scn *elf_file_section(Elf *elf, const char *name);

/* Whether the file has DWARF in a section that this libelf cannot decompress. */
bool elf_file_has_unknown_compression(Elf *elf);

/* In hexadecimal. The second gives an empty text if the file has none. */
void build_id_to_text(char text[BUILD_ID_TEXT_SIZE], const void *bytes, ssize_t size);
void elf_file_build_id(Elf *elf, char text[BUILD_ID_TEXT_SIZE]);

/* The checksum that a .gnu_debuglink gives for the file. */
uint32_t elf_file_crc(Elf *elf);

uint64_t elf_file_size_in_memory(Elf *elf);

/* Whether the address is in a section of instructions. */
bool elf_file_is_code(Elf *elf, uint64_t address);

#endif
