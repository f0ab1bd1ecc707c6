/* Finds a module's files. One that may differ from what was traced is never used. */
#include "tools/symbols/binary.h"

#include <errno.h>
#include <unistd.h>

#include "tools/symbols/debuginfod.h"
#include "tools/symbols/problems.h"
#include "tools/symbols/running.h"

struct search {
	const struct module *module;
	struct binary *binary;
	char *first_path; /* of the first file that was taken */
	const char *link; /* its .gnu_debuglink, or NULL */
	GElf_Word link_crc;
	struct dictionary tried; /* by device and inode */
	bool saw_changed_file;
	char *refusal; /* why the first debug data that was found is of no use */
};

static bool is_same_build(const struct search *search, const char *path, Elf *elf,
			  const struct timespec *changed)
{
	const struct module *module = search->module;
	char build_id[BUILD_ID_TEXT_SIZE];
	bool has_same_id;

	elf_file_build_id(elf, build_id);
	has_same_id = strcmp(build_id, module->build_id) == 0;
	if (build_id[0])
		return has_same_id;
	if (search->link && strcmp(basename(path), basename(search->link)) == 0)
		return elf_file_crc(elf) == search->link_crc;
	/* The size and the date are all there is to go by. */
	return has_same_id && elf_file_size_in_memory(elf) == module->size &&
	       (__int128)changed->tv_sec * CTF_NS_PER_SECOND + changed->tv_nsec <=
		       module->first_loaded;
}

static void refuse(struct search *search, const char *path, const char *reason, const char *advice)
{
	if (!search->refusal)
		search->refusal = xformat("%s %s, so frames in %s have no lines; %s", path, reason,
					  search->module->name, advice);
}

static void add_file(struct binary *binary, Elf *elf)
{
	binary->files = arena_extend(&binary->module->symbols->arena, binary->files,
				     binary->file_count, sizeof(Elf *));
	binary->files[binary->file_count++] = elf;
}

static void take_file(struct search *search, const char *path, Elf *elf, const struct stat *status)
{
	struct binary *binary = search->binary;

	if (!binary->file_count) {
		search->first_path = xstrdup(path);
		search->link = dw.dwelf_elf_gnu_debuglink(elf, &search->link_crc);
	}
	add_file(binary, elf);
	if (!elf_file_section(elf, ".debug_info"))
		return;
	if (elf_file_has_unknown_compression(elf)) {
		refuse(search, path, "has compressed debug data that this libelf cannot read",
		       "zstd needs elfutils 0.189, or give --symbols a copy made by `objcopy --decompress-debug-sections`");
		return;
	}
	binary->debug_path = xstrdup(path);
	binary->debug_status = *status;
}

static bool was_tried(struct search *search, const struct stat *status)
{
	bool *was = DICTIONARY_GET(&search->tried, bool, status->st_dev, status->st_ino);
	bool answer = *was;

	*was = true;
	return answer;
}

static void look_at(struct search *search, const char *path)
{
	bool is_original = strcmp(path, search->module->path) == 0;
	struct stat status = { 0 };
	Elf *elf = elf_file_open(path, &status, NULL);

	if (!elf) {
		if (S_ISREG(status.st_mode))
			refuse(search, path, errno == ENOEXEC ? "is not ELF" : "cannot be opened",
			       "give --symbols a directory with a readable debug file");
		return;
	}
	if (elf_file_is_truncated(elf)) {
		refuse(search, path, "is truncated",
		       "replace it with a whole copy, or delete it if debuginfod downloaded it");
	} else if (!was_tried(search, &status)) {
		if (is_same_build(search, path, elf,
				  is_original ? &status.st_ctim : &status.st_mtim)) {
			take_file(search, path, elf, &status);
			return;
		}
		search->saw_changed_file |= is_original;
		if (!is_original && elf_file_section(elf, ".debug_info"))
			refuse(search, path, "is from another build",
			       "give --symbols a directory with the debug file of the one that ran");
	}
	dw.elf_end(elf);
}

/* Closes the descriptor, which may be -1, unless the DWARF is to be read from it. */
static void try_descriptor(struct search *search, int fd, const char *path)
{
	struct binary *binary = search->binary;
	struct stat status;
	Elf *elf = fd < 0 ? NULL : elf_file_open_descriptor(fd, &status, NULL);

	if (elf && !elf_file_is_truncated(elf) && is_same_build(search, path, elf, &status.st_mtim))
		take_file(search, path, elf, &status);
	else
		dw.elf_end(elf);
	if (binary->debug_path)
		binary->debug_fd = fd;
	else if (fd >= 0)
		close(fd);
}

/* This reaches a file in another mount namespace, and one that has been replaced or deleted. */
static void try_running_processes(struct search *search)
{
	const struct module *module = search->module;
	struct binary *binary = search->binary;
	struct stat status;

	for (const struct module_user *user = module->users; user && !binary->file_count;
	     user = user->earlier) {
		try_descriptor(search, running_open_module(module, user, &status), module->path);
		if (binary->file_count && !binary->debug_path)
			try_descriptor(search, running_open_debug_file(module, user, &status),
				       module->path);
	}
}

/* Without a build id, a file that is mapped is a surer match than one at the same path. */
static void try_original(struct search *search)
{
	const struct module *module = search->module;

	if (!module->build_id[0])
		try_running_processes(search);
	if (!search->binary->file_count && !module->is_in_container)
		look_at(search, module->path);
	if (module->build_id[0])
		try_running_processes(search);
}

/* Frees the path, which may be NULL. */
static void try_file(struct search *search, char *path)
{
	if (path && !search->binary->debug_path)
		look_at(search, path);
	free(path);
}

static void try_directory(struct search *search, const char *directory)
{
	const struct module *module = search->module;
	const char *id = module->build_id;

	if (strlen(id) > 2) {
		try_file(search, xformat("%s/.build-id/%.2s/%s.debug", directory, id, id + 2));
		try_file(search, xformat("%s/.build-id/%.2s/%s", directory, id, id + 2));
	}
	try_file(search, xformat("%s/%s", directory, module->path));
	try_file(search, xformat("%s/%s.debug", directory, module->path));
	try_file(search, xformat("%s/%s", directory, module->name));
	try_file(search, xformat("%s/%s.debug", directory, module->name));
}

static void try_link_from(struct search *search, const char *path)
{
	int length = (int)(basename(path) - path);
	const char *directory;

	try_file(search, xformat("%.*s%s", length, path, search->link));
	try_file(search, xformat("%.*s.debug/%s", length, path, search->link));
	for (size_t i = 0; (directory = debug_directory(search->module->symbols, i)); i++) {
		try_file(search, xformat("%s/%.*s%s", directory, length, path, search->link));
		try_file(search, xformat("%s%s/%.*s%s", directory, SYSTEM_DEBUG_DIRECTORY, length,
					 path, search->link));
		try_file(search, xformat("%s/%s", directory, search->link));
	}
}

static void try_link(struct search *search)
{
	char *real_path = realpath(search->first_path, NULL);

	try_link_from(search, search->module->path);
	if (strcmp(search->first_path, search->module->path) != 0)
		try_link_from(search, search->first_path);
	if (real_path && strcmp(real_path, search->first_path) != 0)
		try_link_from(search, real_path);
	free(real_path);
}

static void try_servers(struct search *search)
{
	const struct module *module = search->module;

	if (!search->binary->debug_path)
		try_file(search, debuginfod_fetch(module, DEBUGINFOD_DEBUG_FILE, module->build_id));
	if (!search->binary->file_count)
		try_file(search, debuginfod_fetch(module, DEBUGINFOD_BINARY, module->build_id));
}

static void try_mini_debug_info(struct search *search)
{
	struct binary *binary = search->binary;
	Elf_Scn *section = elf_file_section(binary->files[0], ".gnu_debugdata");
	Elf *elf = section ? elf_file_unpack(section) : NULL;

	if (elf)
		add_file(binary, elf);
	else if (section)
		note_problem(
			search->module->symbols,
			"the .gnu_debugdata of %s cannot be read, so its frames may have no names; give --symbols a directory with its debug file",
			search->first_path);
}

char *binary_kept_path(const struct module *module, const char *suffix)
{
	const struct ctf_trace *trace = module->trace;

	return xformat("%.*s/.binaries/%s-%s%s", (int)(trace->name - trace->path), trace->path,
		       module->name, module->build_id, suffix);
}

static void find_files(struct search *search)
{
	const struct module *module = search->module;
	struct binary *binary = search->binary;
	bool has_file = module->path[0] == '/'; /* The kernel's own library has none. */
	const char *directory;

	if (has_file)
		try_original(search);
	else if (module->build_id[0])
		try_descriptor(search, running_open_vdso(), module->path);
	if (module->trace) {
		try_file(search, binary_kept_path(module, ""));
		try_file(search, binary_kept_path(module, ".debug"));
	}
	for (size_t i = 0; (directory = debug_directory(module->symbols, i)); i++)
		try_directory(search, directory);
	if (search->link)
		try_link(search);
	try_servers(search);
	if (binary->debug_path)
		return;
	if (binary->file_count) {
		try_mini_debug_info(search);
		if (search->refusal)
			note_problem(module->symbols, "%s", search->refusal);
	} else if (has_file) {
		note_problem(
			module->symbols,
			"%s %s, so its frames have no names; put the one that ran in a directory and give that to --symbols",
			module->path,
			search->saw_changed_file ? "has changed since the trace was made" :
						   "cannot be read");
	}
}

struct binary *binary_of(struct module *module)
{
	if (!module->binary) {
		struct search search = { module, .binary = xcalloc(1, sizeof(struct binary)) };
		const char *problem = libdw_load();

		module->binary = search.binary;
		module->binary->module = module;
		module->binary->debug_fd = -1;
		if (problem)
			note_problem(module->symbols, "%s", problem);
		else
			find_files(&search);
		dictionary_free(&search.tried);
		free(search.first_path);
		free(search.refusal);
	}
	return module->binary->file_count ? module->binary : NULL;
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	if (binary->debug.elf) {
		dw.dwarf_end(binary->debug.dwarf);
		dw.dwarf_end(binary->shared.dwarf);
		dw.elf_end(binary->debug.elf);
		dw.elf_end(binary->shared.elf);
	}
	for (size_t i = 0; i < binary->file_count; i++)
		dw.elf_end(binary->files[i]);
	if (binary->debug_fd >= 0)
		close(binary->debug_fd);
	map_free(&binary->cleaned_lines);
	free(binary->debug_path);
	free(binary->symbols);
	free(binary->units);
	free(binary);
}
