#include "tools/symbols/symbols.h"

#include <errno.h>
#include <sys/stat.h>

#include "tools/common/library.h"
#include "tools/symbols/binary.h"

/* How glibc names its functions for its own calls. */
#define INTERNAL_PREFIX "__GI_"

typedef char *demangler(const char *name, char *buffer, size_t *length, int *status);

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
	for (size_t i = 0; i < symbols->modules.count; i++)
		binary_close(((struct module *)symbols->modules.values[i])->binary);
	dictionary_free(&symbols->modules);
	dictionary_free(&symbols->locations);
	dictionary_free(&symbols->stacks);
	map_free(&symbols->images);
	arena_free(&symbols->arena);
}

static const char *problem_of(const struct symbols *symbols, size_t index)
{
	return ((const struct module *)symbols->modules.values[index])->problem;
}

/* Without libdw, every module has the same one. */
const char *symbols_next_problem(const struct symbols *symbols, size_t *at)
{
	const char *last = *at ? problem_of(symbols, *at - 1) : NULL;

	while (*at < symbols->modules.count) {
		const char *problem = problem_of(symbols, (*at)++);

		if (problem && problem != last)
			return problem;
	}
	return NULL;
}

struct location *symbols_location(struct symbols *symbols, struct module *module, uint64_t address)
{
	struct location *location =
		DICTIONARY_GET(&symbols->locations, struct location, KEY(module), address);

	location->module = module;
	location->address = address;
	if (!module && !location->frames) {
		location->frames =
			arena_copy(&symbols->arena, &(struct frame){ .location = location },
				   sizeof(struct frame));
		location->frame_count = 1;
	}
	return location;
}

static bool is_mangled(const char *name)
{
	return name && strncmp(name, "_Z", 2) == 0;
}

/* Without a symbol version, and demangled. */
static const char *readable_name(struct arena *arena, const char *name)
{
	char *plain = NULL;

	if (!name)
		return NULL;
	if (strncmp(name, INTERNAL_PREFIX, strlen(INTERNAL_PREFIX)) == 0)
		name += strlen(INTERNAL_PREFIX);
	if (strchr(name, '@'))
		name = arena_text(arena, name, strcspn(name, "@"));
	if (is_mangled(name) && !library_load(LIBRARY_CXX))
		plain = ((demangler *)library_symbol(LIBRARY_CXX, "__cxa_demangle"))(
			name, NULL, NULL, &(int){ 0 });
	if (plain)
		name = arena_text(arena, plain, strlen(plain));
	free(plain);
	return name;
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
	return readable_name(&location->module->symbols->arena, symbol->name);
}

static void resolve(struct location *location)
{
	struct arena *arena = &location->module->symbols->arena;
	struct binary *binary = binary_of(location->module);
	const struct elf_symbol *symbol =
		binary ? binary_symbol_at(binary, location->address) : NULL;
	struct frame frames[MAX_INLINED + 1] = { 0 };
	size_t count = binary ? binary_frames_at(binary, location->address, frames) : 1;
	struct frame *outer = &frames[count - 1];

	/* DWARF gives a static C++ function no scope, and an exported one maybe an inner alias. */
	if (symbol && (!outer->function || symbol->is_exported ||
		       (is_mangled(symbol->name) && !is_mangled(outer->function))))
		outer->function = symbol->name;
	for (size_t i = 0; i < count; i++) {
		frames[i].function = readable_name(arena, frames[i].function);
		frames[i].is_inlined = i + 1 < count;
		frames[i].location = location;
	}
	location->frames = arena_copy(arena, frames, count * sizeof(*frames));
	location->frame_count = count;
}

const struct frame *location_frames(struct location *location, size_t *count)
{
	if (!location->frames)
		resolve(location);
	*count = location->frame_count;
	return location->frames;
}
