#include "tools/common/preload-check.h"

#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "liblttctf/shared/go-notice.h"

/* The kernel's limits on a #! line, and on scripts that name scripts. */
#define FIRST_LINE_SIZE 256
#define MAX_INTERPRETERS 4

/* The linker's name for our own ELF header. */
extern const Elf64_Ehdr __ehdr_start;

static bool gains_privileges(const char *path, const struct stat *status)
{
	struct statvfs mount;

	if (statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOSUID))
		return false;
	return ((status->st_mode & S_ISUID) && status->st_uid != getuid()) ||
	       ((status->st_mode & S_ISGID) && status->st_gid != getgid()) ||
	       (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

static bool has_soname(int fd, const Elf64_Phdr *dynamic)
{
	Elf64_Dyn entry;

	for (off_t at = (off_t)dynamic->p_offset;
	     pread(fd, &entry, sizeof(entry), at) == sizeof(entry) && entry.d_tag != DT_NULL;
	     at += sizeof(entry)) {
		if (entry.d_tag == DT_SONAME)
			return true;
	}
	return false;
}

/* The loader itself names no interpreter either, but it has a soname. */
static bool is_static(int fd, const Elf64_Ehdr *header)
{
	Elf64_Phdr segment;

	for (size_t i = 0; i < header->e_phnum; i++) {
		off_t at = (off_t)(header->e_phoff + i * sizeof(segment));

		if (pread(fd, &segment, sizeof(segment), at) != sizeof(segment) ||
		    segment.p_type == PT_INTERP ||
		    (segment.p_type == PT_DYNAMIC && has_soname(fd, &segment)))
			return false;
	}
	return true;
}

static bool read_section(int fd, const Elf64_Ehdr *header, size_t index, Elf64_Shdr *section)
{
	return pread(fd, section, sizeof(*section),
		     (off_t)(header->e_shoff + index * sizeof(*section))) == sizeof(*section);
}

/* Go's linker makes this section whatever its options, and strip leaves it. */
static bool is_go(int fd, const Elf64_Ehdr *header)
{
	static const char wanted[] = ".go.buildinfo";
	char name[sizeof(wanted)];
	Elf64_Shdr section;
	Elf64_Shdr names;

	if (!read_section(fd, header, header->e_shstrndx, &names))
		return false;
	for (size_t i = 0; i < header->e_shnum && read_section(fd, header, i, &section); i++) {
		if (pread(fd, name, sizeof(name), (off_t)(names.sh_offset + section.sh_name)) ==
			    sizeof(name) &&
		    memcmp(name, wanted, sizeof(name)) == 0)
			return true;
	}
	return false;
}

static enum program_kind check_elf(int fd, const Elf64_Ehdr *header)
{
	if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != __ehdr_start.e_machine)
		return PROGRAM_FOREIGN;
	if (is_static(fd, header))
		return PROGRAM_STATIC;
	return is_go(fd, header) ? PROGRAM_GO : PROGRAM_DYNAMIC;
}

static enum program_kind check_file(const char *path, int interpreters)
{
	union {
		Elf64_Ehdr elf;
		char line[FIRST_LINE_SIZE + 1];
	} start = { .line = "" };
	enum program_kind kind = PROGRAM_DYNAMIC;
	struct stat status;
	int fd;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return PROGRAM_ABSENT;
	fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd >= 0 && read(fd, start.line, FIRST_LINE_SIZE) >= (ssize_t)sizeof(start.elf) &&
	    memcmp(start.elf.e_ident, ELFMAG, SELFMAG) == 0)
		kind = check_elf(fd, &start.elf);
	if (fd >= 0)
		close(fd);

	if (strncmp(start.line, "#!", 2) == 0 && interpreters < MAX_INTERPRETERS) {
		char *rest;
		const char *interpreter = strtok_r(start.line + 2, " \t\n", &rest);

		return interpreter ? check_file(interpreter, interpreters + 1) : PROGRAM_DYNAMIC;
	}
	return gains_privileges(path, &status) ? PROGRAM_PRIVILEGED : kind;
}

enum program_kind program_kind_of(const char *path)
{
	return check_file(path, 0);
}

/* clang-format off */
#define KIND(words, consequence) { words, words ", so " consequence }

static const struct {
	const char *words;
	const char *obstacle;
} kinds[] = {
	[PROGRAM_STATIC] = KIND("is statically linked",
				"its libc calls cannot be traced; its tracepoints still are"),
	[PROGRAM_GO] = { "is a Go program", LTTCTF_GO_NOTICE },
	[PROGRAM_FOREIGN] = KIND("is built for another architecture", "it cannot be traced"),
	[PROGRAM_PRIVILEGED] = KIND("is set-user-id or otherwise privileged",
		"the loader keeps the shim out; trace it as its owner, or trace a plain copy"),
};
/* clang-format on */

const char *program_kind_words(enum program_kind kind)
{
	return kinds[kind].words;
}

const char *preload_check(const char *path)
{
	return kinds[program_kind_of(path)].obstacle;
}

bool preload_check_is_go(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	Elf64_Ehdr header;
	bool result = fd >= 0 && read(fd, &header, sizeof(header)) == sizeof(header) &&
		      memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && is_go(fd, &header);

	if (fd >= 0)
		close(fd);
	return result;
}
