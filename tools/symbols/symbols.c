#include "tools/symbols/symbols.h"

#include <errno.h>
#include <sys/stat.h>

#include "tools/symbols/binary.h"
#include "tools/symbols/debuginfod.h"
#include "tools/symbols/demangle.h"
#include "tools/symbols/elf-file.h"

/* How glibc names its functions for its own calls. */
#define INTERNAL_PREFIX "__GI_"

char *symbols_add_directory(struct symbols *symbols, const char *path)
{
	struct stat status;
	int error = stat(path, &status) ? errno : S_ISDIR(status.st_mode) ? 0 : ENOTDIR;

	if (error)
		return xformat("--symbols %s: %s; give a directory of binaries or debug files",
			       path, strerror(error));
	symbols->directories = arena_extend(&symbols->arena, symbols->directories,
					    symbols->directory_count, sizeof(char *));
	symbols->directories[symbols->directory_count++] = path;
	return NULL;
}

void symbols_free(struct symbols *symbols)
{
	struct map **stacks;

	MAP_FOR_EACH(stacks, &symbols->images) {
		map_free(*stacks);
		map_free(*stacks + 1);
	}
	for (size_t i = 0; i < symbols->modules.count; i++)
		binary_close(((struct module *)symbols->modules.values[i])->binary);
	debuginfod_close(symbols);
	dictionary_free(&symbols->problems);
	dictionary_free(&symbols->modules);
	dictionary_free(&symbols->locations);
	dictionary_free(&symbols->stacks);
	dictionary_free(&symbols->functions);
	dictionary_free(&symbols->function_names);
	map_free(&symbols->images);
	arena_free(&symbols->arena);
}

const char *symbols_next_problem(const struct symbols *symbols, size_t *at)
{
	const struct dictionary *problems = &symbols->problems;

	return *at < problems->count ? dictionary_key(problems->values[(*at)++]) : NULL;
}

struct location *symbols_location(struct symbols *symbols, struct module *module, uint64_t address)
{
	struct location *location;

	if (!module)
		return symbols_named_location(symbols, NULL, address);
	location = DICTIONARY_GET(&symbols->locations, struct location, KEY(module), address);
	location->module = module;
	location->address = address;
	return location;
}

struct location *symbols_named_location(struct symbols *symbols, const char *name, uint64_t address)
{
	struct location *location =
		DICTIONARY_GET(&symbols->locations, struct location, KEY(name), address);
	struct frame frame = { .function = name, .location = location };

	if (!location->frames)
		*location = (struct location){ .address = address,
					       .frame_count = 1,
					       .frames = arena_copy(&symbols->arena, &frame,
								    sizeof(frame)) };
	return location;
}

const char *symbols_readable_name(struct symbols *symbols, const char *name)
{
	if (!name)
		return NULL;
	if (strncmp(name, INTERNAL_PREFIX, strlen(INTERNAL_PREFIX)) == 0)
		name += strlen(INTERNAL_PREFIX);
	if (strchr(name, '@'))
		name = arena_text(&symbols->arena, name, strcspn(name, "@"));
	return demangle(symbols, name);
}

const char *location_symbol(struct location *location, uint64_t *offset)
{
	struct binary *binary = location->module ? binary_of(location->module) : NULL;
	const struct elf_symbol *symbol =
		binary ? binary_symbol_at(binary, location->address) : NULL;

	if (!symbol)
		return NULL;
	if (offset)
		*offset = location->address - symbol->range.start;
	return symbols_readable_name(location->module->symbols, symbol->name);
}

static bool has_code_at(const struct binary *binary, uint64_t address, const char *code,
			size_t size)
{
	Elf_Scn *section = elf_file_section(binary->files[0], ".text");
	Elf_Data *data = section ? dw.elf_getdata(section, NULL) : NULL;
	GElf_Shdr header;

	return data && data->d_buf && data->d_size >= size && dw.gelf_getshdr(section, &header) &&
	       address - header.sh_addr <= data->d_size - size &&
	       memcmp((const char *)data->d_buf + (address - header.sh_addr), code, size) == 0;
}

/* A signal handler and a context's function return to code that no call precedes. */
static const char *name_of_trampoline(struct binary *binary, uint64_t return_address)
{
	static const char sigreturn[] = "\x48\xc7\xc0\x0f\0\0\0\x0f\x05"; /* on x86-64 */
	const struct elf_symbol *symbol = binary_symbol_at(binary, return_address);

	if (has_code_at(binary, return_address, sigreturn, sizeof(sigreturn) - 1))
		return "<signal handler called>";
	return symbol && strcmp(symbol->name, "__start_context") == 0 ? symbol->name : NULL;
}

static void resolve(struct location *location)
{
	struct symbols *symbols = location->module->symbols;
	struct binary *binary = binary_of(location->module);
	const struct elf_symbol *symbol =
		binary ? binary_symbol_at(binary, location->address) : NULL;
	struct frame frames[MAX_INLINED + 1] = { 0 };
	size_t count = binary ? binary_frames_at(binary, location->address, frames) : 1;
	struct frame *outer = &frames[count - 1];
	struct go_frame go;

	/* DWARF gives a static C++ function no scope, and an exported one maybe an inner alias. */
	if (symbol && (!outer->function || symbol->is_exported ||
		       (is_mangled(symbol->name) && !is_mangled(outer->function))))
		outer->function = symbol->name;
	if (binary && !outer->file && count == 1 &&
	    binary_go_frame_at(binary, location->address, &go))
		*outer =
			(struct frame){ .function = go.function, .file = go.file, .line = go.line };
	if (binary && !symbol && !outer->function && location_is_in(location, "libc.so"))
		outer->function = name_of_trampoline(binary, location->address + 1);
	for (size_t i = 0; i < count; i++) {
		frames[i].symbol = frames[i].function;
		frames[i].function = symbols_readable_name(symbols, frames[i].function);
		frames[i].is_inlined = i + 1 < count;
		frames[i].location = location;
	}
	location->frames = arena_copy(&symbols->arena, frames, count * sizeof(*frames));
	location->frame_count = count;
}

const struct frame *location_frames(struct location *location, size_t *count)
{
	if (!location->frames)
		resolve(location);
	*count = location->frame_count;
	return location->frames;
}
