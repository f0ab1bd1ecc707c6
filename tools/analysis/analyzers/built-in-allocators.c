/* A stripped file has no names for an allocator's functions, but it still has its messages. */
#include "tools/analysis/analyzers/built-in-allocators.h"

#include "tools/symbols/binary.h"

/* Each message is in two parts, so that lttctf's own file does not have it. */
static const struct allocator {
	const char *name;
	const char *message[2];
} allocators[] = {
	{ "jemalloc", { "<jemalloc>: ", "Error in munmap()" } },
	{ "mimalloc", { "mimalloc: ", "error: " } },
	{ "tcmalloc", { "Bytes in central ", "cache freelist" } },
};

static bool is_built_into(const struct allocator *allocator, const struct module *module,
			  const Elf_Data *constants)
{
	char *library = xformat("lib%s", allocator->name);
	char *message = xformat("%s%s", allocator->message[0], allocator->message[1]);
	bool is_found = strncmp(module->name, library, strlen(library)) != 0 &&
			memmem(constants->d_buf, constants->d_size, message, strlen(message));

	free(message);
	free(library);
	return is_found;
}

static void search_file(struct analysis *analysis, const struct module *module, Elf *elf)
{
	Elf_Scn *section = elf ? elf_file_section(elf, ".rodata") : NULL;
	const Elf_Data *constants = section ? dw.elf_getdata(section, NULL) : NULL;

	for (size_t i = 0; constants && constants->d_buf && i < ARRAY_SIZE(allocators); i++) {
		char *text;

		if (!is_built_into(&allocators[i], module, constants))
			continue;
		text = xformat(
			"%s has an allocator built in, so its allocations cannot be traced; link it with libc's, or with a shared one",
			module->name);
		dictionary_get(&analysis->notices, text, strlen(text), sizeof(bool));
		free(text);
	}
}

void built_in_allocators_notice(struct analysis *analysis)
{
	FOR_EACH_VALUE(struct module, module, &analysis->symbols.modules) {
		/* binary_of() would fetch debug files, and complain of modules that are in no
		 * stack. */
		const struct binary *binary = module->is_in_container ? binary_of(module) : NULL;
		Elf *elf = module->is_in_container || libdw_load() ?
				   NULL :
				   elf_file_open(module->path, &(struct stat){ 0 }, NULL);

		search_file(analysis, module, binary ? binary->files[0] : elf);
		if (elf)
			dw.elf_end(elf);
	}
}
