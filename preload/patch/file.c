#include "preload/patch/file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "liblttctf/shared/sys.h"

static const void *part_of(const struct patch_file *file, uint64_t offset, uint64_t size)
{
	return offset <= file->size && size <= file->size - offset ? file->bytes + offset : NULL;
}

static bool map(struct patch_file *file, const char *path)
{
	long fd = lttctf_sys(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;
	long start = -1;

	if (fd < 0)
		return false;
	if (lttctf_sys(SYS_fstat, fd, &status) == 0 && S_ISREG(status.st_mode))
		start = lttctf_sys(SYS_mmap, 0, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	lttctf_sys(SYS_close, fd);
	if (start >= 0)
		*file = (struct patch_file){ .bytes = (const char *)start, .size = status.st_size };
	return start >= 0;
}

bool patch_file_open(struct patch_file *file, const char *path)
{
	const Elf64_Ehdr *header;

	*file = (struct patch_file){ 0 };
	if (!map(file, path))
		return false;
	header = part_of(file, 0, sizeof(*header));
	if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    header->e_ident[EI_CLASS] != ELFCLASS64) {
		patch_file_close(file);
		return false;
	}
	file->sections = part_of(file, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
	file->section_count = file->sections ? header->e_shnum : 0;
	return true;
}

/* The notes hold the build id. */
static bool has_same_headers(const struct patch_file *file, const struct patch_module *module)
{
	const struct dl_phdr_info *loaded = &module->segments;
	size_t size = loaded->dlpi_phnum * sizeof(Elf64_Phdr);
	const void *headers = part_of(file, ((const Elf64_Ehdr *)file->bytes)->e_phoff, size);

	if (!headers || memcmp(headers, loaded->dlpi_phdr, size) != 0)
		return false;
	for (size_t i = 0; i < loaded->dlpi_phnum; i++) {
		const Elf64_Phdr *header = &loaded->dlpi_phdr[i];
		uintptr_t start = loaded->dlpi_addr + header->p_vaddr;
		const void *notes = part_of(file, header->p_offset, header->p_filesz);

		if (header->p_type == PT_NOTE &&
		    start + header->p_filesz <= patch_module_segment(module, start, PF_R).end &&
		    (!notes || memcmp(notes, (void *)start, header->p_filesz) != 0))
			return false;
	}
	return true;
}

static bool try_path(struct patch_file *file, const struct patch_module *module, const char *path)
{
	if (patch_file_open(file, path) && !has_same_headers(file, module))
		patch_file_close(file);
	return file->bytes != NULL;
}

bool patch_file_of_module(struct patch_file *file, const struct patch_module *module)
{
	return try_path(file, module, module->path) ||
	       (!module->object->l_prev && try_path(file, module, "/proc/self/exe"));
}

void patch_file_close(struct patch_file *file)
{
	if (file->bytes)
		lttctf_unmap((void *)file->bytes, file->size, false);
	*file = (struct patch_file){ 0 };
}

const void *patch_file_content(const struct patch_file *file, const Elf64_Shdr *section)
{
	if (!section || section->sh_type == SHT_NOBITS || (section->sh_flags & SHF_COMPRESSED))
		return NULL;
	return part_of(file, section->sh_offset, section->sh_size);
}

const char *patch_file_string(const struct patch_file *file, size_t table, size_t offset)
{
	const Elf64_Shdr *section = table < file->section_count ? &file->sections[table] : NULL;
	const char *strings = patch_file_content(file, section);

	if (!strings || offset >= section->sh_size || strings[section->sh_size - 1])
		return "";
	return strings + offset;
}

const Elf64_Shdr *patch_file_section(const struct patch_file *file, const char *name)
{
	for (size_t i = 0; i < file->section_count; i++) {
		size_t names = ((const Elf64_Ehdr *)file->bytes)->e_shstrndx;

		if (strcmp(patch_file_string(file, names, file->sections[i].sh_name), name) == 0)
			return &file->sections[i];
	}
	return NULL;
}
