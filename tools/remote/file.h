/*
 * The ELF file of a module, which spaces share. Its owner can change it at any time, so it is read
 * into the heap and never mapped. If it cannot be opened, its image in the process stands in.
 */
#ifndef LTTCTF_REMOTE_FILE_H
#define LTTCTF_REMOTE_FILE_H

#include <elf.h>
#include <stddef.h>

#include "tools/remote/open.h"

#define REMOTE_MAX_BUILD_ID 64
/* No table in a file is read if it is larger than this. */
#define REMOTE_MAX_TABLE_SIZE (256 << 20)

struct remote_file {
	Elf64_Ehdr header;
	Elf64_Phdr *segments; /* header.e_phnum of them */
	uint64_t start; /* of its first segment */
	uint64_t size; /* up to the end of its last */
	char build_id[2 * REMOTE_MAX_BUILD_ID + 1];
	struct rule_tables *tables; /* made by rules.c when they are first needed */
	void (*free_tables)(struct rule_tables *);

	int fd; /* or -1 for an image, whose header is at `image` in process `pid` */
	int32_t pid;
	uint64_t image;
	struct remote_mapping identity;
	struct stat status;
	unsigned int users;
	struct remote_file *next;
};

/* Returns NULL with errno set, to ENOEXEC if the file is there but is no 64-bit ELF file. */
struct remote_file *remote_file_get(int32_t pid, int32_t parent_pid,
				    const struct remote_mapping *mapping);
struct remote_file *remote_file_of_vdso(void);
void remote_file_release(struct remote_file *file);

/* Whether it has been written to since it was opened. */
bool remote_file_has_changed(const struct remote_file *file);

/* What the mapping adds to the file's addresses. Returns false if it maps none of the file's code.
 */
bool remote_file_base(const struct remote_file *file, const struct remote_mapping *mapping,
		      uint64_t *base);

/* The first segment of this type, or NULL. */
const Elf64_Phdr *remote_file_segment(const struct remote_file *file, uint32_t type);

/* An image has no sections. */
bool remote_file_section(const struct remote_file *file, const char *name, Elf64_Shdr *section);

/* These three take the file's own addresses. The first counts to the end of the segment. */
uint64_t remote_file_bytes_from(const struct remote_file *file, uint64_t address);
bool remote_file_read(const struct remote_file *file, uint64_t address, void *to, size_t size);

/* Returns a copy for the caller to free, or NULL. */
void *remote_file_load(const struct remote_file *file, uint64_t address, uint64_t size);

#endif
