#include "tools/symbols/elf-file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/common/alloc.h"
#include "tools/common/library.h"

typedef unsigned long crc_function(unsigned long crc, const void *bytes, size_t size);

Elf *elf_file_open(const char *path, struct stat *status, Dwarf **dwarf)
{
	Elf *elf;
	int fd;

	if (stat(path, status))
		return NULL;
	/* The path comes from a trace, so a device or a pipe of that name is not even opened. */
	errno = ENOENT;
	fd = S_ISREG(status->st_mode) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
	if (fd < 0)
		return NULL;
	elf = dw.elf_begin(fd, dwarf ? ELF_C_READ_MMAP_PRIVATE : ELF_C_READ_MMAP, NULL);
	/* From the descriptor libdw learns the directory, where it looks for split units. */
	if (elf && dwarf)
		*dwarf = dw.dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	if (elf && (dw.elf_kind(elf) != ELF_K_ELF || dw.elf_cntl(elf, ELF_C_FDREAD))) {
		dw.elf_end(elf);
		elf = NULL;
	}
	close(fd);
	errno = ENOEXEC;
	return elf;
}

Elf *elf_file_open_descriptor(int fd, struct stat *status, Dwarf **dwarf)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return elf_file_open(path, status, dwarf);
}

/* libdw decompresses xz, but only from a descriptor. */
Elf *elf_file_unpack(Elf_Scn *section)
{
	Elf_Data *data = dw.elf_getdata(section, NULL);
	int fd = data ? memfd_create("gnu_debugdata", MFD_CLOEXEC) : -1;
	Elf *elf = NULL;

	if (fd < 0)
		return NULL;
	if (write(fd, data->d_buf, data->d_size) == (ssize_t)data->d_size)
		elf = dw.dwelf_elf_begin(fd);
	close(fd);
	if (dw.elf_kind(elf) == ELF_K_ELF)
		return elf;
	dw.elf_end(elf);
	return NULL;
}

/* The section headers come last, and libelf takes a file that has lost them for one without any. */
bool elf_file_is_truncated(Elf *elf)
{
	size_t size = 0;
	const char *bytes = dw.elf_rawfile(elf, &size);
	Elf64_Ehdr header;

	if (!bytes || size < sizeof(header))
		return true;
	memcpy(&header, bytes, sizeof(header));
	return header.e_ident[EI_CLASS] == ELFCLASS64 &&
	       (header.e_shoff > size ||
		(size_t)header.e_shnum * header.e_shentsize > size - header.e_shoff);
}

Elf_Scn *elf_file_section(Elf *elf, const char *name)
{
	GElf_Shdr header;
	size_t names;

	if (dw.elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = dw.elf_nextscn(elf, section));) {
		const char *own =
			dw.gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS ?
				dw.elf_strptr(elf, names, header.sh_name) :
				NULL;

		if (own && (strcmp(own, name) == 0 ||
			    (strncmp(own, ".z", 2) == 0 && strcmp(own + 2, name + 1) == 0)))
			return section;
	}
	return NULL;
}

/* libdw would go on as if the section were absent. Every libelf knows zlib, which is slow to try.
 */
bool elf_file_has_unknown_compression(Elf *elf)
{
	GElf_Chdr header;

	for (Elf_Scn *section = NULL; (section = dw.elf_nextscn(elf, section));) {
		if (dw.gelf_getchdr(section, &header) && header.ch_type != ELFCOMPRESS_ZLIB)
			return dw.elf_compress(section, 0, 0) < 0;
	}
	return false;
}

void build_id_to_text(char text[BUILD_ID_TEXT_SIZE], const void *bytes, ssize_t size)
{
	text[0] = '\0';
	for (ssize_t i = 0; i < size && i < MAX_BUILD_ID_SIZE; i++)
		snprintf(text + 2 * i, 3, "%02x", ((const unsigned char *)bytes)[i]);
}

void elf_file_build_id(Elf *elf, char text[BUILD_ID_TEXT_SIZE])
{
	const void *bytes = NULL;
	ssize_t size = dw.dwelf_elf_gnu_build_id(elf, &bytes);

	build_id_to_text(text, bytes, size);
}

/* libdw always brings zlib with it, even if lttctf was built without. */
uint32_t elf_file_crc(Elf *elf)
{
	size_t size = 0;
	const char *bytes = dw.elf_rawfile(elf, &size);

	return ((crc_function *)library_symbol(LIBRARY_DW, "crc32_z"))(0, bytes, size);
}

uint64_t elf_file_size_in_memory(Elf *elf)
{
	uint64_t start = UINT64_MAX;
	uint64_t end = 0;
	GElf_Phdr segment;

	for (int i = 0; dw.gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		start = segment.p_vaddr < start ? segment.p_vaddr : start;
		end = segment.p_vaddr + segment.p_memsz;
	}
	return end - start;
}

bool elf_file_is_code(Elf *elf, uint64_t address)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = dw.elf_nextscn(elf, section));) {
		if (dw.gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR &&
		    address - header.sh_addr < header.sh_size)
			return true;
	}
	return false;
}
