#include "tools/symbols/function.h"

#include <ctype.h>

#include "tools/symbols/binary.h"
#include "tools/symbols/exported-code.h"
#include "tools/symbols/stack-text.h"

/* As in parse.constprop.0.isra.0 or parse.cold. Go's names have dots of their own. */
static size_t length_without_clone_suffix(const char *name)
{
	static const char *const suffixes[] = { ".cold", ".constprop", ".isra",
						".llvm", ".lto_priv",  ".part" };

	for (const char *dot = name; (dot = strchr(dot, '.')); dot++) {
		size_t length = 1 + strcspn(dot + 1, ".");
		bool is_numbered = dot[length] && isdigit((unsigned char)dot[length + 1]);

		for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
			if (strlen(suffixes[i]) == length &&
			    memcmp(dot, suffixes[i], length) == 0 &&
			    (is_numbered || strcmp(dot, ".cold") == 0))
				return (size_t)(dot - name);
		}
	}
	return strlen(name);
}

static bool is_in_plt(const struct binary *binary, uint64_t address)
{
	static const char *const names[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	GElf_Shdr header;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		Elf_Scn *section = elf_file_section(binary->files[0], names[i]);

		if (section && dw.gelf_getshdr(section, &header) &&
		    address - header.sh_addr < header.sh_size)
			return true;
	}
	return false;
}

static const struct function *function_named(struct symbols *symbols, const struct module *module,
					     const char *name, bool is_shortened)
{
	const char *own = dictionary_intern(&symbols->function_names, name, strlen(name));
	struct function *function =
		DICTIONARY_GET(&symbols->functions, struct function, KEY(module), KEY(own));
	struct buffer text = { 0 };

	if (function->name)
		return function;
	*function = (struct function){ own, own, module };
	if (is_shortened) {
		stack_add_short_name(&text, name);
		function->short_name = arena_text(&symbols->arena, text.data, text.size);
		free(text.data);
	}
	return function;
}

static const struct function *find_function(struct symbols *symbols, struct location *location)
{
	struct module *module = location->module;
	struct binary *binary = binary_of(module);
	struct elf_symbol *symbol = binary ? binary_symbol_at(binary, location->address) : NULL;
	const struct function *function;
	struct go_frame go;
	uint64_t start;
	char *name;

	if (symbol) {
		if (!symbol->function) {
			const char *whole = arena_text(&symbols->arena, symbol->name,
						       length_without_clone_suffix(symbol->name));

			symbol->function = function_named(
				symbols, module, symbols_readable_name(symbols, whole), true);
		}
		return symbol->function;
	}
	if (binary && binary_go_frame_at(binary, location->address, &go))
		return function_named(symbols, module, go.function, true);
	start = binary ? function_start_in(binary, location->address) : 0;
	if (!start)
		name = xformat("[%s]", module->name);
	else if (is_in_plt(binary, start))
		name = xstrdup("[plt]");
	else
		name = xformat("%s+%#jx", module->name, (uintmax_t)start);
	function = function_named(symbols, module, name, false);
	free(name);
	return function;
}

const struct function *location_function(struct symbols *symbols, struct location *location)
{
	if (!location->function)
		location->function =
			location->module ?
				find_function(symbols, location) :
				function_named(symbols, NULL,
					       location->frames->function ?: UNNAMED_CODE, false);
	return location->function;
}
