/* Opens a binary's DWARF, with the file into which dwz moved what several binaries share. */
#include "tools/symbols/binary.h"
#include "tools/symbols/debuginfod.h"
#include "tools/symbols/problems.h"

#define DWZ_DIRECTORY "/.dwz/"
/* A .debug_sup section starts with a version and a flag. */
#define SUP_HEADER_SIZE 3

struct shared_link {
	const char *path;
	char id[BUILD_ID_TEXT_SIZE];
};

/* DWARF 5's form of the link, which the shared file has too, with the same id and no path. */
static bool read_debug_sup(Elf *elf, struct shared_link *link)
{
	Elf_Scn *section = elf_file_section(elf, ".debug_sup");
	const char *path, *end, *size;
	Elf_Data *data;

	if (!section)
		return false;
	dw.elf_compress(section, 0, 0);
	data = dw.elf_getdata(section, NULL);
	if (!data || data->d_size < SUP_HEADER_SIZE)
		return false;
	path = (const char *)data->d_buf + SUP_HEADER_SIZE;
	end = (const char *)data->d_buf + data->d_size;
	size = path + strnlen(path, end - path) + 1;
	if (size >= end || (uint8_t)*size >= end - size)
		return false;
	link->path = path;
	build_id_to_text(link->id, size + 1, (uint8_t)*size);
	return true;
}

static bool read_link(const struct dwarf_file *file, struct shared_link *link)
{
	const void *id = NULL;
	ssize_t size = dw.dwelf_dwarf_gnu_debugaltlink(file->dwarf, &link->path, &id);

	build_id_to_text(link->id, id, size);
	return size > 0 || read_debug_sup(file->elf, link);
}

/* Frees the path, which may be NULL. */
static void try_shared(struct binary *binary, const struct shared_link *link, char *path)
{
	struct dwarf_file file = { 0 };
	struct shared_link own;

	if (path && !binary->shared.elf)
		file.elf = elf_file_open(path, &(struct stat){ 0 }, &file.dwarf);
	free(path);
	if (!file.elf)
		return;
	if (!read_debug_sup(file.elf, &own))
		elf_file_build_id(file.elf, own.id);
	if (file.dwarf && strcmp(own.id, link->id) == 0 &&
	    !elf_file_has_unknown_compression(file.elf)) {
		binary->shared = file;
		return;
	}
	dw.dwarf_end(file.dwarf);
	dw.elf_end(file.elf);
}

static void try_beside(struct binary *binary, const struct shared_link *link, const char *path)
{
	int length = link->path[0] == '/' ? 0 : (int)(basename(path) - path);

	try_shared(binary, link, xformat("%.*s%s", length, path, link->path));
}

/* libdw would search fewer places, and take a file of the right name from any build. */
static void find_shared(struct binary *binary, const struct shared_link *link)
{
	const char *in_dwz = strstr(link->path, DWZ_DIRECTORY);
	char *real_path = realpath(binary->debug_path, NULL);
	const char *directory;

	if (real_path)
		try_beside(binary, link, real_path);
	free(real_path);
	try_beside(binary, link, binary->debug_path);
	for (size_t i = 0; (directory = debug_directory(binary->module->symbols, i)); i++) {
		if (strlen(link->id) > 2)
			try_shared(binary, link,
				   xformat("%s/.build-id/%.2s/%s.debug", directory, link->id,
					   link->id + 2));
		if (in_dwz)
			try_shared(binary, link, xformat("%s%s", directory, in_dwz));
		try_shared(binary, link, xformat("%s/%s", directory, link->path));
		try_shared(binary, link, xformat("%s/%s", directory, basename(link->path)));
	}
	if (!binary->shared.elf)
		try_shared(binary, link,
			   debuginfod_fetch(binary->module, DEBUGINFOD_DEBUG_FILE, link->id));
}

static bool is_unchanged(const struct stat *before, const struct stat *now)
{
	return before->st_ino == now->st_ino && before->st_mtim.tv_sec == now->st_mtim.tv_sec &&
	       before->st_mtim.tv_nsec == now->st_mtim.tv_nsec;
}

/* The file is opened again, since DWARF may take long to decompress and is not always wanted. */
bool binary_open_dwarf(struct binary *binary)
{
	const struct module *module = binary->module;
	struct dwarf_file *debug = &binary->debug;
	struct shared_link link;
	struct stat status;

	if (!binary->debug_path)
		return false;
	debug->elf = binary->debug_fd < 0 ?
			     elf_file_open(binary->debug_path, &status, &debug->dwarf) :
			     elf_file_open_descriptor(binary->debug_fd, &status, &debug->dwarf);
	if (!debug->elf || !debug->dwarf || !is_unchanged(&binary->debug_status, &status)) {
		binary_note_damage(binary);
		return false;
	}
	if (!read_link(debug, &link))
		return true;
	find_shared(binary, &link);
	if (binary->shared.dwarf)
		dw.dwarf_setalt(debug->dwarf, binary->shared.dwarf);
	else
		note_problem(
			module->symbols,
			"%s needs %s, which is missing, unreadable or from another build, so frames in %s have no lines; put it in a directory and give that to --symbols",
			binary->debug_path, link.path, module->name);
	return binary->shared.dwarf;
}

void binary_note_damage(const struct binary *binary)
{
	note_problem(
		binary->module->symbols,
		"libdw cannot read all the debug data in %s, so frames in %s may lack lines and inlined functions; `readelf --debug-dump` shows whether it is damaged",
		binary->debug_path, binary->module->name);
}
