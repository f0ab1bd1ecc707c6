#include "tools/ctl/call/lookup.h"

#include <inttypes.h>

#include "liblttctf/shared/call-table.h"
#include "tools/common/message.h"
#include "tools/ctl/call/debug-prototype.h"
#include "tools/remote/function-name.h"
#include "tools/symbols/binary.h"

#define GIVE_PROTOTYPE "give its prototype, as in 'int puts(const char *s)'"

struct definition {
	struct binary *binary;
	const char *symbol;
	char name[LTTCTF_FUNCTION_NAME_SIZE];
	GElf_Sym entry;
	bool is_exported;
};

struct search {
	struct call_options *options;
	struct lttctf_function_pattern pattern;
	bool is_for_call;
	struct dictionary seen; /* by module and address */
	size_t count;
	size_t unexported;
	char *error;
};

static bool is_bare(const char *text)
{
	struct lttctf_function_pattern pattern = lttctf_function_pattern_parse(text);

	return pattern.is_exact && !pattern.excludes;
}

bool lookup_has_names(const struct call_options *options)
{
	bool has_any = options->names.count;

	for (size_t i = 0; i < options->pattern_count; i++)
		has_any |= is_bare(options->patterns[i]);
	return has_any;
}

/* Returns NULL, or the first reason why some value is missing. */
static char *describe(const struct definition *definition, enum function_linkage linkage,
		      struct prototype *prototype, bool *has_debug_data)
{
	Dwarf_Die function;

	*has_debug_data =
		binary_function_at(definition->binary, definition->entry.st_value, &function);
	if (!*has_debug_data)
		return xformat("%s has no debug data for it", definition->binary->module->path);
	if (GELF_ST_TYPE(definition->entry.st_info) == STT_GNU_IFUNC)
		return xstrdup("its code is chosen as the program starts");
	if (lttctf_function_form(definition->symbol) != LTTCTF_FUNCTION_WHOLE)
		return xformat("the compiler changed its parameters in %s", definition->symbol);
	return debug_prototype_read(&function, definition->entry.st_value, linkage, prototype);
}

static void take_for_call(struct search *search, const struct definition *definition)
{
	struct prototype prototype = { .name = xstrdup(definition->symbol),
				       .location = xstrdup(definition->binary->module->path) };
	char *problem = describe(definition, LINKAGE_IMPORTED, &prototype, &(bool){ false });
	const struct prototype *known =
		prototype_list_find(&search->options->prototypes, prototype.name);

	if (!problem && known && !prototypes_have_same_types(known, &prototype))
		problem = xformat("it has other types at %s", known->location);
	if (problem)
		search->error =
			xformat("--call cannot take the prototype of %s from debug data, since "
				"%s; " GIVE_PROTOTYPE ", or use --function",
				definition->name, problem);
	else if (!known)
		search->error = prototype_list_insert(&search->options->prototypes, &prototype);
	if (search->error || known)
		prototype_free(&prototype);
	free(problem);
}

static void take_for_function(struct search *search, const struct definition *definition)
{
	const struct module *module = definition->binary->module;
	struct prototype_list *list = &search->options->function_prototypes;
	struct prototype prototype = { .location = xstrdup(module->path) };
	bool is_local = GELF_ST_BIND(definition->entry.st_info) == STB_LOCAL;
	bool has_debug_data;
	char *problem = describe(definition, is_local ? LINKAGE_LOCAL : LINKAGE_GLOBAL, &prototype,
				 &has_debug_data);
	bool has_values = prototype.parameter_count || prototype.result;

	/* A program that this one starts may have another function at the same address. */
	if (has_values && !module->build_id[0]) {
		free(problem);
		problem = xformat("%s has no build id; link it with -Wl,--build-id", module->path);
		has_values = false;
	}
	if (prototype_list_find(list, definition->name) ||
	    prototype_list_find(list, definition->symbol))
		has_values = false;
	else if (problem && has_debug_data)
		say("%s is recorded %s, since %s", definition->name,
		    has_values ? "with only some of its values" : "without values", problem);
	prototype.name = xformat("%s" LTTCTF_CALL_PLACE_SEPARATOR "%" PRIx64, module->build_id,
				 definition->entry.st_value);
	has_values = has_values && !prototype_list_find(list, prototype.name);
	if (has_values)
		search->error = prototype_list_insert(list, &prototype);
	if (!has_values || search->error)
		prototype_free(&prototype);
	free(problem);
}

static void search_table(struct search *search, struct binary *binary, Elf *elf, Elf_Scn *section,
			 const GElf_Shdr *header)
{
	enum lttctf_function_reach reach =
		lttctf_function_pattern_reach(&search->pattern, binary->module->path);
	struct definition found = { binary, .is_exported = header->sh_type == SHT_DYNSYM };
	Elf_Data *data = dw.elf_getdata(section, NULL);

	if (!lttctf_function_is_reached(reach, found.is_exported))
		return;
	for (int i = 0; data && !search->error && dw.gelf_getsym(data, i, &found.entry); i++) {
		int type = GELF_ST_TYPE(found.entry.st_info);
		bool *was_seen;

		found.symbol = dw.elf_strptr(elf, header->sh_link, found.entry.st_name);
		if (!found.symbol || found.entry.st_shndx == SHN_UNDEF ||
		    (type != STT_FUNC && type != STT_GNU_IFUNC) ||
		    lttctf_function_form(found.symbol) == LTTCTF_FUNCTION_COLD)
			continue;
		function_name_of(found.name, found.symbol);
		if (!lttctf_function_pattern_matches(&search->pattern, found.symbol, found.name))
			continue;
		if (search->is_for_call && !found.is_exported) {
			search->unexported++;
			continue;
		}
		was_seen = DICTIONARY_GET(&search->seen, bool, KEY(binary), found.entry.st_value);
		if (search->is_for_call)
			take_for_call(search, &found);
		else if (!*was_seen)
			take_for_function(search, &found);
		*was_seen = true;
		search->count++;
	}
}

static void search_module(struct search *search, struct module *module)
{
	struct binary *binary = lttctf_function_pattern_reach(&search->pattern, module->path) ?
					binary_of(module) :
					NULL;
	GElf_Shdr header;

	for (size_t i = 0; binary && i < binary->file_count; i++) {
		Elf *elf = binary->files[i];

		for (Elf_Scn *section = NULL; (section = dw.elf_nextscn(elf, section));) {
			if (dw.gelf_getshdr(section, &header) &&
			    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
				search_table(search, binary, elf, section, &header);
		}
	}
}

static char *look_up(struct call_options *options, struct subject *subject, const char *text,
		     bool is_for_call)
{
	struct search search = { options, lttctf_function_pattern_parse(text),
				 .is_for_call = is_for_call };

	for (size_t i = 0; i < subject->count && !search.error; i++)
		search_module(&search, subject->modules[i]);
	dictionary_free(&search.seen);
	if (search.error || search.count || !is_for_call)
		return search.error;
	if (search.unexported)
		return xformat(
			"--call cannot trace %s, since no library exports it; use --function",
			text);
	return xformat("--call cannot find %s in the program or the libraries that it has at the "
		       "start; " GIVE_PROTOTYPE,
		       text);
}

char *lookup_names(struct call_options *options, struct subject *subject)
{
	char *error = NULL;

	FOR_EACH_PAIR(name, &options->names) {
		if (!error && !prototype_list_find(&options->prototypes, name->value))
			error = look_up(options, subject, name->value, true);
	}
	for (size_t i = 0; !error && i < options->pattern_count; i++) {
		if (is_bare(options->patterns[i]))
			error = look_up(options, subject, options->patterns[i], false);
	}
	return error;
}
