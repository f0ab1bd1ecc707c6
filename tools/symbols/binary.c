/* Finds a module's files. One that may differ from what was traced is never used. */
#include "tools/symbols/binary.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define SYSTEM_DIRECTORY "/usr/lib/debug"
#define MAX_BUILD_ID_SIZE 64

struct search {
	const struct module *module;
	struct binary *binary;
	bool saw_changed_file;
};

static bool has_build_id(Elf *elf, const char *wanted)
{
	char text[2 * MAX_BUILD_ID_SIZE + 1] = "";
	const void *bytes;
	ssize_t length = dw.dwelf_elf_gnu_build_id(elf, &bytes);

	for (ssize_t i = 0; i < length && i < MAX_BUILD_ID_SIZE; i++)
		snprintf(text + 2 * i, 3, "%02x", ((const unsigned char *)bytes)[i]);
	return strcmp(text, wanted) == 0;
}

static uint64_t size_in_memory(Elf *elf)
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

/* Without a build id, the size and the date are all there is to go by. */
static bool is_same(const struct module *module, Elf *elf, const struct timespec *changed)
{
	if (!has_build_id(elf, module->build_id))
		return false;
	return module->build_id[0] ||
	       (size_in_memory(elf) == module->size &&
		(__int128)changed->tv_sec * CTF_NS_PER_SECOND + changed->tv_nsec <=
			module->first_loaded);
}

static bool has_dwarf(Elf *elf)
{
	GElf_Shdr header;
	size_t names;

	if (dw.elf_getshdrstrndx(elf, &names))
		return false;
	for (Elf_Scn *section = NULL; (section = dw.elf_nextscn(elf, section));) {
		const char *name = dw.gelf_getshdr(section, &header) ?
					   dw.elf_strptr(elf, names, header.sh_name) :
					   NULL;

		if (name && (strcmp(name, ".debug_info") == 0 || strcmp(name, ".zdebug_info") == 0))
			return true;
	}
	return false;
}

/* The path comes from a trace, so a device or a pipe of that name is not even opened. */
static Elf *open_elf(const char *path, struct stat *status)
{
	int fd = stat(path, status) == 0 && S_ISREG(status->st_mode) ?
			 open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) :
			 -1;
	Elf *elf = fd < 0 ? NULL : dw.elf_begin(fd, ELF_C_READ_MMAP, NULL);

	if (elf && dw.elf_cntl(elf, ELF_C_FDREAD)) {
		dw.elf_end(elf);
		elf = NULL;
	}
	if (fd >= 0)
		close(fd);
	return elf;
}

/* Frees the path. */
static void try_file(struct search *search, char *path)
{
	struct binary *binary = search->binary;
	bool is_original = strcmp(path, search->module->path) == 0;
	struct stat status;
	Elf *elf = binary->debug ? NULL : open_elf(path, &status);

	free(path);
	if (!elf)
		return;
	if (dw.elf_kind(elf) == ELF_K_ELF &&
	    is_same(search->module, elf, is_original ? &status.st_ctim : &status.st_mtim)) {
		binary->code = binary->code ? binary->code : elf;
		binary->debug = has_dwarf(elf) ? elf : NULL;
	} else {
		search->saw_changed_file |= is_original;
	}
	if (elf != binary->code && elf != binary->debug)
		dw.elf_end(elf);
}

static void try_directory(struct search *search, const char *directory)
{
	const struct module *module = search->module;

	if (strlen(module->build_id) > 2)
		try_file(search, xformat("%s/.build-id/%.2s/%s.debug", directory, module->build_id,
					 module->build_id + 2));
	try_file(search, xformat("%s/%s", directory, module->path));
	try_file(search, xformat("%s/%s.debug", directory, module->path));
	try_file(search, xformat("%s/%s", directory, module->name));
	try_file(search, xformat("%s/%s.debug", directory, module->name));
}

static void try_debug_link(struct search *search)
{
	const struct module *module = search->module;
	int length = (int)(module->name - module->path);
	const char *link = dw.dwelf_elf_gnu_debuglink(search->binary->code, &(GElf_Word){ 0 });

	if (!link)
		return;
	try_file(search, xformat("%.*s%s", length, module->path, link));
	try_file(search, xformat("%.*s.debug/%s", length, module->path, link));
	for (size_t i = 0; i < module->symbols->directory_count; i++)
		try_file(search, xformat("%s/%s", module->symbols->directories[i], link));
}

static const char *describe_failure(const struct search *search)
{
	const struct module *module = search->module;
	char *text = xformat(
		"%s %s, so its frames have no names; put the one that ran in a directory and give that to --symbols",
		module->path,
		search->saw_changed_file ? "has changed since the trace was made" :
					   "cannot be read");
	const char *copy = arena_text(&module->symbols->arena, text, strlen(text));

	free(text);
	return copy;
}

static void find_files(struct module *module)
{
	struct search search = { module, module->binary, false };

	module->problem = libdw_load();
	if (module->problem)
		return;
	if (module->path[0] == '/')
		try_file(&search, xstrdup(module->path));
	for (size_t i = 0; i < module->symbols->directory_count; i++)
		try_directory(&search, module->symbols->directories[i]);
	try_directory(&search, SYSTEM_DIRECTORY);
	if (module->binary->code)
		try_debug_link(&search);
	else if (module->path[0] == '/') /* The kernel's own library has no file. */
		module->problem = describe_failure(&search);
}

struct binary *binary_of(struct module *module)
{
	if (!module->binary) {
		module->binary = xcalloc(1, sizeof(*module->binary));
		find_files(module);
	}
	return module->binary->code ? module->binary : NULL;
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	if (binary->dwarf)
		dw.dwarf_end(binary->dwarf);
	if (binary->debug && binary->debug != binary->code)
		dw.elf_end(binary->debug);
	if (binary->code)
		dw.elf_end(binary->code);
	free(binary->symbols);
	free(binary->units);
	free(binary);
}
