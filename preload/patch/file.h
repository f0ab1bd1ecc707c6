/* Maps an ELF file, for the sections that are not loaded. It keeps no descriptor. */
#ifndef LTTCTF_PRELOAD_PATCH_FILE_H
#define LTTCTF_PRELOAD_PATCH_FILE_H

#include "preload/patch/module.h"

struct patch_file {
	const char *bytes;
	size_t size;
	const Elf64_Shdr *sections;
	size_t section_count;
};

bool patch_file_open(struct patch_file *file, const char *path);

/* Fails too if the file is no longer the one that was loaded. */
bool patch_file_of_module(struct patch_file *file, const struct patch_module *module);

void patch_file_close(struct patch_file *file);

/* NULL if there is none. */
const Elf64_Shdr *patch_file_section(const struct patch_file *file, const char *name);

/* Its sh_size bytes, or NULL if they are not all in the file. Takes NULL too. */
const void *patch_file_content(const struct patch_file *file, const Elf64_Shdr *section);

/* A string from the table in the section of that index, or "". */
const char *patch_file_string(const struct patch_file *file, size_t table, size_t offset);

#endif
