#include "tools/remote/file.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "tools/common/alloc.h"
#include "tools/remote/memory.h"

#define MAX_SEGMENTS 256
#define MAX_SECTIONS 512
#define MAX_SECTION_NAME 32
#define MAX_NOTES_SIZE 4096
/* A build runs the same few programs again and again, so some files stay open with no user. */
#define MAX_UNUSED_FILES 32
/* lld leaves a page free before each segment. */
#define MAX_GAP_PAGES 4

/* Those with a descriptor, the latest used first. */
static struct remote_file *files;

static bool read_at(const struct remote_file *file, uint64_t offset, void *to, size_t size)
{
	if (file->fd >= 0)
		return pread(file->fd, to, size, (off_t)offset) == (ssize_t)size;
	if (file->pid)
		return remote_read(file->pid, file->image + offset, to, size) == size;
	memcpy(to, (const char *)file->image + offset, size);
	return true;
}

static const Elf64_Phdr *segment_at(const struct remote_file *file, uint64_t address)
{
	for (int i = 0; i < file->header.e_phnum; i++) {
		const Elf64_Phdr *segment = &file->segments[i];

		if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
			return segment;
	}
	return NULL;
}

uint64_t remote_file_bytes_from(const struct remote_file *file, uint64_t address)
{
	const Elf64_Phdr *segment = segment_at(file, address);

	return segment ? segment->p_filesz - (address - segment->p_vaddr) : 0;
}

bool remote_file_read(const struct remote_file *file, uint64_t address, void *to, size_t size)
{
	const Elf64_Phdr *segment = segment_at(file, address);

	if (!segment || size > segment->p_filesz - (address - segment->p_vaddr))
		return false;
	return read_at(file,
		       file->fd < 0 ? address - file->start :
				      address - segment->p_vaddr + segment->p_offset,
		       to, size);
}

void *remote_file_load(const struct remote_file *file, uint64_t address, uint64_t size)
{
	void *copy = size && size <= REMOTE_MAX_TABLE_SIZE ? malloc(size) : NULL;

	if (copy && remote_file_read(file, address, copy, size))
		return copy;
	free(copy);
	return NULL;
}

const Elf64_Phdr *remote_file_segment(const struct remote_file *file, uint32_t type)
{
	for (int i = 0; i < file->header.e_phnum; i++) {
		if (file->segments[i].p_type == type)
			return &file->segments[i];
	}
	return NULL;
}

bool remote_file_section(const struct remote_file *file, const char *name, Elf64_Shdr *section)
{
	const Elf64_Ehdr *header = &file->header;
	Elf64_Shdr sections[MAX_SECTIONS];
	size_t size = strlen(name) + 1;
	char own[MAX_SECTION_NAME];

	if (file->fd < 0 || header->e_shnum > MAX_SECTIONS ||
	    header->e_shstrndx >= header->e_shnum ||
	    !read_at(file, header->e_shoff, sections, header->e_shnum * sizeof(*sections)))
		return false;
	for (int i = 0; i < header->e_shnum; i++) {
		*section = sections[i];
		if (section->sh_flags & SHF_ALLOC && size <= sizeof(own) &&
		    read_at(file, sections[header->e_shstrndx].sh_offset + section->sh_name, own,
			    size) &&
		    memcmp(own, name, size) == 0)
			return true;
	}
	return false;
}

static void find_build_id(struct remote_file *file, const Elf64_Phdr *segment)
{
	size_t size = segment->p_filesz < MAX_NOTES_SIZE ? segment->p_filesz : MAX_NOTES_SIZE;
	size_t mask = segment->p_align == 8 ? 7 : 3;
	uint8_t notes[MAX_NOTES_SIZE];
	Elf64_Nhdr note;

	if (!remote_file_read(file, segment->p_vaddr, notes, size))
		return;
	for (size_t at = 0; at + sizeof(note) <= size;) {
		size_t name = at + sizeof(note);
		size_t content;

		memcpy(&note, notes + at, sizeof(note));
		content = (name + note.n_namesz + mask) & ~mask;
		if (content + note.n_descsz > size)
			return;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    memcmp(notes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) == 0) {
			for (size_t i = 0; i < note.n_descsz && i < REMOTE_MAX_BUILD_ID; i++)
				snprintf(file->build_id + 2 * i, 3, "%02x", notes[content + i]);
			return;
		}
		at = (content + note.n_descsz + mask) & ~mask;
	}
}

static bool read_headers(struct remote_file *file)
{
	const Elf64_Ehdr *header = &file->header;

	if (!read_at(file, 0, &file->header, sizeof(*header)) ||
	    memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_phnum > MAX_SEGMENTS ||
	    header->e_phentsize != sizeof(Elf64_Phdr))
		return false;
	file->segments = xcalloc(header->e_phnum + 1, sizeof(Elf64_Phdr));
	if (!read_at(file, header->e_phoff, file->segments, header->e_phnum * sizeof(Elf64_Phdr)) ||
	    !remote_file_segment(file, PT_LOAD))
		return false;
	file->start = remote_file_segment(file, PT_LOAD)->p_vaddr;
	for (int i = 0; i < header->e_phnum; i++) {
		const Elf64_Phdr *segment = &file->segments[i];

		if (segment->p_type == PT_LOAD)
			file->size = segment->p_vaddr + segment->p_memsz - file->start;
		else if (segment->p_type == PT_NOTE && !file->build_id[0])
			find_build_id(file, segment);
	}
	/* Go's linker leaves the note out of the note segments. */
	if (!file->build_id[0]) {
		Elf64_Shdr section;

		if (remote_file_section(file, ".note.gnu.build-id", &section))
			find_build_id(file, &(Elf64_Phdr){ .p_vaddr = section.sh_addr,
							   .p_filesz = section.sh_size });
	}
	return true;
}

static void destroy(struct remote_file *file)
{
	if (file->tables)
		file->free_tables(file->tables);
	if (file->fd >= 0)
		close(file->fd);
	free(file->segments);
	free(file);
}

static struct remote_file *make(const struct remote_file *source)
{
	struct remote_file *file = xcalloc(1, sizeof(*file));

	*file = *source;
	file->users = 1;
	if (read_headers(file))
		return file;
	destroy(file);
	errno = ENOEXEC;
	return NULL;
}

/* Every 64-bit process has the same one as we do. */
struct remote_file *remote_file_of_vdso(void)
{
	static struct remote_file *vdso;
	uint64_t image = getauxval(AT_SYSINFO_EHDR);

	if (!vdso && image)
		vdso = make(&(struct remote_file){ .fd = -1, .image = image });
	if (vdso)
		vdso->users++;
	return vdso;
}

bool remote_file_base(const struct remote_file *file, const struct remote_mapping *mapping,
		      uint64_t *base)
{
	for (int i = 0; i < file->header.e_phnum; i++) {
		const Elf64_Phdr *segment = &file->segments[i];

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
		    mapping->offset < segment->p_offset + segment->p_filesz &&
		    segment->p_offset < mapping->offset + mapping->size) {
			*base = mapping->start - mapping->offset + segment->p_offset -
				segment->p_vaddr;
			return true;
		}
	}
	return false;
}

static struct remote_file *find_image(int32_t pid, const struct remote_mapping *mapping)
{
	for (uint64_t gap = 0; gap < MAX_GAP_PAGES; gap++) {
		uint64_t image = mapping->start - mapping->offset - gap * (uint64_t)getpagesize();
		struct remote_file *file =
			make(&(struct remote_file){ .fd = -1, .pid = pid, .image = image });
		uint64_t base;

		if (file && remote_file_base(file, mapping, &base) && base + file->start == image)
			return file;
		if (file)
			destroy(file);
	}
	errno = ENOENT;
	return NULL;
}

bool remote_file_has_changed(const struct remote_file *file)
{
	struct stat now;

	return file->fd >= 0 &&
	       (fstat(file->fd, &now) || now.st_size != file->status.st_size ||
		memcmp(&now.st_mtim, &file->status.st_mtim, sizeof(now.st_mtim)) != 0);
}

/* While we hold a file open, no other can get its inode. */
static struct remote_file *take_open_file(const struct remote_mapping *mapping)
{
	for (struct remote_file **link = &files, *file; (file = *link); link = &file->next) {
		const struct remote_mapping *own = &file->identity;

		if (own->inode == mapping->inode && own->major == mapping->major &&
		    own->minor == mapping->minor &&
		    (!own->generation || !mapping->generation ||
		     own->generation == mapping->generation) &&
		    !remote_file_has_changed(file)) {
			*link = file->next;
			file->users++;
			return file;
		}
	}
	return NULL;
}

static void close_unused_files(void)
{
	unsigned int unused = 0;

	for (struct remote_file **link = &files, *file; (file = *link);) {
		if (!file->users && ++unused > MAX_UNUSED_FILES) {
			*link = file->next;
			destroy(file);
		} else {
			link = &file->next;
		}
	}
}

struct remote_file *remote_file_get(int32_t pid, int32_t parent_pid,
				    const struct remote_mapping *mapping)
{
	struct remote_file *file = take_open_file(mapping);

	if (!file) {
		struct remote_file source = { .identity = *mapping };

		close_unused_files();
		source.identity.path = NULL;
		source.fd = remote_open_mapped(pid, parent_pid, mapping, &source.status);
		if (source.fd < 0)
			return find_image(pid, mapping);
		file = make(&source);
	}
	if (file) {
		file->next = files;
		files = file;
	}
	return file;
}

void remote_file_release(struct remote_file *file)
{
	if (file && !--file->users && file->fd < 0)
		destroy(file);
}
