/* Files, lines and inlined functions, from DWARF. */
#include "tools/symbols/binary.h"
#include "tools/ctf/model/bits.h"

#define MAX_DIE_DEPTH 256

/* The functions that hold an address, outermost first. */
struct chain {
	uint64_t address;
	bool looks_in_functions; /* for lambdas and the methods of local classes */
	Dwarf_Die functions[MAX_INLINED + 1];
	size_t count;
};

static int compare_units(const void *left, const void *right)
{
	const struct dwarf_unit *one = left;
	const struct dwarf_unit *other = right;

	return ctf_compare(one->range.start, other->range.start);
}

/* dwarf_addrdie() needs .debug_aranges, which clang leaves out. */
static void list_units(struct binary *binary)
{
	Dwarf_CU *unit = NULL;
	size_t capacity = 0;
	Dwarf_Die die;

	binary->has_units = true;
	binary->dwarf =
		binary->debug ? dw.dwarf_begin_elf(binary->debug, DWARF_C_READ, NULL) : NULL;
	while (binary->dwarf &&
	       dw.dwarf_get_units(binary->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0) {
		Dwarf_Addr base, start, end;

		for (ptrdiff_t at = 0; (at = dw.dwarf_ranges(&die, at, &base, &start, &end)) > 0;) {
			/* The linker puts the code that it dropped at 0. */
			if (!start || end <= start)
				continue;
			binary->units = xgrow(binary->units, &capacity, binary->unit_count + 1,
					      sizeof(*binary->units));
			binary->units[binary->unit_count++] =
				(struct dwarf_unit){ { start, end - start }, die };
		}
	}
	if (binary->units)
		qsort(binary->units, binary->unit_count, sizeof(*binary->units), compare_units);
}

static bool find_functions(struct chain *chain, Dwarf_Die *parent, unsigned int depth)
{
	Dwarf_Die die;

	if (depth > MAX_DIE_DEPTH || dw.dwarf_child(parent, &die) != 0)
		return false;
	do {
		int tag = dw.dwarf_tag(&die);
		bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;

		if ((is_function || tag == DW_TAG_lexical_block) &&
		    dw.dwarf_haspc(&die, chain->address) > 0) {
			if (is_function && chain->count < ARRAY_SIZE(chain->functions))
				chain->functions[chain->count++] = die;
			find_functions(chain, &die, depth + 1);
			return true;
		}
		if (!chain->count && (tag == DW_TAG_namespace || chain->looks_in_functions) &&
		    find_functions(chain, &die, depth + 1))
			return true;
	} while (dw.dwarf_siblingof(&die, &die) == 0);
	return false;
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	return dw.dwarf_formstring(dw.dwarf_attr_integrate(die, name, &(Dwarf_Attribute){ 0 }));
}

static const char *name_of(Dwarf_Die *function)
{
	const char *name = text_of(function, DW_AT_linkage_name);

	return name && name[0] == '_' && name[1] == 'Z' ? name : text_of(function, DW_AT_name);
}

static void find_call_site(Dwarf_Die *unit, Dwarf_Die *inlined, struct frame *caller)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word number;

	if (dw.dwarf_formudata(dw.dwarf_attr(inlined, DW_AT_call_file, &attribute), &number) == 0 &&
	    dw.dwarf_getsrcfiles(unit, &files, NULL) == 0)
		caller->file = dw.dwarf_filesrc(files, number, NULL, NULL);
	if (dw.dwarf_formudata(dw.dwarf_attr(inlined, DW_AT_call_line, &attribute), &number) == 0)
		caller->line = number;
}

size_t binary_frames_at(struct binary *binary, uint64_t address, struct frame *frames)
{
	struct chain chain = { .address = address };
	struct dwarf_unit *unit;
	Dwarf_Line *line;
	int number;

	if (!binary->has_units)
		list_units(binary);
	unit = range_search(binary->units, binary->unit_count, sizeof(*unit), address);
	if (!unit)
		return 1;
	line = dw.dwarf_getsrc_die(&unit->die, address);
	if (line && dw.dwarf_lineno(line, &number) == 0) {
		frames->file = dw.dwarf_linesrc(line, NULL, NULL);
		frames->line = number;
	}
	if (!find_functions(&chain, &unit->die, 0)) {
		chain.looks_in_functions = true;
		find_functions(&chain, &unit->die, 0);
	}
	for (size_t i = 0; i < chain.count; i++) {
		Dwarf_Die *function = &chain.functions[chain.count - 1 - i];

		frames[i].function = name_of(function);
		if (i + 1 < chain.count)
			find_call_site(&unit->die, function, &frames[i + 1]);
	}
	return chain.count ? chain.count : 1;
}
