/* Files, lines and inlined functions, from DWARF. */
#include "tools/symbols/binary.h"
#include "tools/ctf/model/bits.h"
#include "tools/symbols/demangle.h"
#include "tools/symbols/dropped-lines.h"
#include "tools/symbols/problems.h"

#define MAX_DIE_DEPTH 256
#define MAX_ORIGINS 16

/* The functions that hold an address, outermost first. */
struct chain {
	const struct binary *binary;
	uint64_t address;
	uint64_t function_start; /* what the outermost one's range must start at, or 0 for anything
				  */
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
	int result;

	binary->has_units = true;
	if (!binary_open_dwarf(binary))
		return;
	while (!(result = dw.dwarf_get_units(binary->debug.dwarf, unit, &unit, NULL, NULL, &die,
					     NULL))) {
		Dwarf_Addr base, start, end;
		ptrdiff_t at = 0;

		while ((at = dw.dwarf_ranges(&die, at, &base, &start, &end)) > 0) {
			/* The linker puts the code that it dropped at or near 0. */
			if (end <= start || !elf_file_is_code(binary->debug.elf, start))
				continue;
			binary->units = xgrow(binary->units, &capacity, binary->unit_count + 1,
					      sizeof(*binary->units));
			binary->units[binary->unit_count++] =
				(struct dwarf_unit){ { start, end - start }, die };
		}
		if (at < 0 || dw.dwarf_tag(&die) == DW_TAG_invalid)
			binary_note_damage(binary);
	}
	if (result < 0)
		binary_note_damage(binary);
	if (binary->units)
		qsort(binary->units, binary->unit_count, sizeof(*binary->units), compare_units);
}

static bool holds_address(const struct chain *chain, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t at = 0;

	while ((at = dw.dwarf_ranges(die, at, &base, &start, &end)) > 0) {
		if (chain->address < start || chain->address >= end)
			continue;
		if (chain->count)
			return true;
		return chain->function_start ? start == chain->function_start :
					       elf_file_is_code(chain->binary->debug.elf, start);
	}
	if (at < 0)
		binary_note_damage(chain->binary);
	return false;
}

static bool find_functions(struct chain *chain, Dwarf_Die *parent, unsigned int depth)
{
	Dwarf_Die die;
	int result = depth > MAX_DIE_DEPTH ? 1 : dw.dwarf_child(parent, &die);

	for (; result == 0; result = dw.dwarf_siblingof(&die, &die)) {
		int tag = dw.dwarf_tag(&die);
		bool is_function =
			tag == (chain->count ? DW_TAG_inlined_subroutine : DW_TAG_subprogram);

		if ((is_function || (tag == DW_TAG_lexical_block && chain->count)) &&
		    holds_address(chain, &die)) {
			if (is_function && chain->count < ARRAY_SIZE(chain->functions))
				chain->functions[chain->count++] = die;
			find_functions(chain, &die, depth + 1);
			return true;
		}
		if (!chain->count && (tag == DW_TAG_namespace || chain->looks_in_functions) &&
		    find_functions(chain, &die, depth + 1))
			return true;
	}
	if (result < 0)
		binary_note_damage(chain->binary);
	return false;
}

/*
 * gold leaves a dropped function at its offset in its section, which may be an address of live
 * code. So a function that starts where the symbol does is preferred.
 */
static void find_chain(struct chain *chain, Dwarf_Die *unit, const struct elf_symbol *symbol)
{
	chain->function_start = symbol ? symbol->range.start : 0;
	if (find_functions(chain, unit, 0))
		return;
	chain->looks_in_functions = true;
	if (find_functions(chain, unit, 0) || !symbol)
		return;
	chain->function_start = 0;
	find_functions(chain, unit, 0);
}

/* The second attribute is another name for the first, or 0. */
static const char *text_of(const struct binary *binary, Dwarf_Die *die, unsigned int name,
			   unsigned int old_name)
{
	Dwarf_Attribute attribute;
	const char *text;

	if (!dw.dwarf_attr(die, name, &attribute) &&
	    !(old_name && dw.dwarf_attr(die, old_name, &attribute)))
		return NULL;
	text = dw.dwarf_formstring(&attribute);
	if (!text)
		binary_note_damage(binary);
	return text;
}

/* Goes to the entry that this one is an instance or the definition of. */
static bool go_to_origin(const struct binary *binary, Dwarf_Die *die)
{
	Dwarf_Attribute link;
	Dwarf_Off offset = 0;

	if (!dw.dwarf_attr(die, DW_AT_abstract_origin, &link) &&
	    !dw.dwarf_attr(die, DW_AT_specification, &link))
		return false;
	if (link.form != DW_FORM_ref_sup4 && link.form != DW_FORM_ref_sup8)
		return dw.dwarf_formref_die(&link, die);
	/* libdw 0.188 looks for these in the wrong file. */
	memcpy(&offset, link.valp, link.form == DW_FORM_ref_sup4 ? 4 : 8);
	return dw.dwarf_offdie(binary->shared.dwarf, offset, die);
}

static void find_names(const struct binary *binary, Dwarf_Die function, struct frame *frame)
{
	const char *symbol = NULL;
	unsigned int steps = 0;

	do {
		if (!is_mangled(symbol))
			symbol = text_of(binary, &function, DW_AT_linkage_name,
					 DW_AT_MIPS_linkage_name);
		frame->bare_name = frame->bare_name ?: text_of(binary, &function, DW_AT_name, 0);
	} while (!(is_mangled(symbol) && frame->bare_name) && steps++ < MAX_ORIGINS &&
		 go_to_origin(binary, &function));
	frame->function = is_mangled(symbol) ? symbol : frame->bare_name;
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

static void find_line(struct binary *binary, Dwarf_Die *unit, uint64_t address, struct frame *frame)
{
	Dwarf_Word offset;
	Dwarf_Line *line;
	int number;

	if (dw.dwarf_formudata(dw.dwarf_attr(unit, DW_AT_stmt_list, &(Dwarf_Attribute){ 0 }),
			       &offset))
		return;
	if (!map_find(&binary->cleaned_lines, offset)) {
		map_get(&binary->cleaned_lines, offset);
		dropped_lines_move(binary->debug.elf, offset);
	}
	line = dw.dwarf_getsrc_die(unit, address);
	if (line && dw.dwarf_lineno(line, &number) == 0) {
		frame->file = dw.dwarf_linesrc(line, NULL, NULL);
		frame->line = number;
	} else if (dw.dwarf_getsrclines(unit, &(Dwarf_Lines *){ 0 }, &(size_t){ 0 }) != 0) {
		binary_note_damage(binary);
	}
}

/* With -gsplit-dwarf, the binary keeps a unit's lines, and its functions are in a .dwo file. */
static Dwarf_Die unit_with_functions(struct binary *binary, Dwarf_Die *unit)
{
	Dwarf_Die split = { 0 };
	const char *path;
	uint8_t type;

	if (dw.dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) != 0 ||
	    type != DW_UT_skeleton)
		return *unit;
	if (split.addr)
		return split;
	path = text_of(binary, unit, DW_AT_dwo_name, DW_AT_GNU_dwo_name);
	if (path && !binary->lacks_split_unit)
		note_problem(
			binary->module->symbols,
			"%s needs %s, which is missing, unreadable or from another build, so frames in %s lack inlined functions; put the .dwo files back, since a .dwp package needs elfutils 0.191",
			binary->debug_path, path, binary->module->name);
	binary->lacks_split_unit = true;
	return *unit;
}

static struct dwarf_unit *unit_at(struct binary *binary, uint64_t address)
{
	if (!binary->has_units)
		list_units(binary);
	return range_search(binary->units, binary->unit_count, sizeof(*binary->units), address);
}

bool binary_function_at(struct binary *binary, uint64_t address, Dwarf_Die *function)
{
	struct chain chain = { binary, address, .function_start = address,
			       .looks_in_functions = true };
	struct dwarf_unit *unit = unit_at(binary, address);
	Dwarf_Die functions;

	if (!unit)
		return false;
	functions = unit_with_functions(binary, &unit->die);
	find_functions(&chain, &functions, 0);
	*function = chain.functions[0];
	return chain.count;
}

size_t binary_frames_at(struct binary *binary, uint64_t address, struct frame *frames)
{
	struct chain chain = { binary, .address = address };
	struct dwarf_unit *unit = unit_at(binary, address);
	Dwarf_Die functions;

	if (!unit)
		return 1;
	find_line(binary, &unit->die, address, frames);
	functions = unit_with_functions(binary, &unit->die);
	find_chain(&chain, &functions, binary_symbol_at(binary, address));
	for (size_t i = 0; i < chain.count; i++) {
		Dwarf_Die *function = &chain.functions[chain.count - 1 - i];

		find_names(binary, *function, &frames[i]);
		if (i + 1 < chain.count)
			find_call_site(&unit->die, function, &frames[i + 1]);
	}
	return chain.count ? chain.count : 1;
}
