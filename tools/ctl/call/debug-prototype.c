#include "tools/ctl/call/debug-prototype.h"

#include <string.h>

#include "tools/common/alloc.h"
#include "tools/common/library.h"
#include "tools/ctl/call/debug-types.h"

#ifdef __x86_64__
#define KNOWS_REGISTERS true
#else
#define KNOWS_REGISTERS false
#endif

/* In DWARF's numbers for x86-64. */
static const uint8_t integer_registers[] = { 5, 4, 1, 2, 8, 9 };
#define FIRST_VECTOR_REGISTER 17
#define VECTOR_REGISTERS 8
#define ON_STACK (-1)

struct reading {
	Dwarf_Die *function;
	uint64_t address;
	enum function_linkage linkage;
	/* LLVM drops unused arguments and results, and keeps the name. gcc makes a renamed copy. */
	bool may_be_changed;
	bool is_prototyped;
	unsigned int integers;
	unsigned int vectors;
	struct prototype *prototype;
};

enum place { PLACE_UNKNOWN, PLACE_AS_EXPECTED, PLACE_IN_FRAME, PLACE_ELSEWHERE };

static int take_register(struct reading *reading, uint8_t type)
{
	if (type == LTTCTF_TYPE_FLOAT || type == LTTCTF_TYPE_DOUBLE)
		return reading->vectors < VECTOR_REGISTERS ?
			       FIRST_VECTOR_REGISTER + (int)reading->vectors++ :
			       ON_STACK;
	return reading->integers < ARRAY_SIZE(integer_registers) ?
		       integer_registers[reading->integers++] :
		       ON_STACK;
}

static bool is_for_arguments(unsigned int number)
{
	return memchr(integer_registers, (int)number, sizeof(integer_registers)) ||
	       number - FIRST_VECTOR_REGISTER < VECTOR_REGISTERS;
}

/* The location's one operation at the function's entry, or NULL. */
static const Dwarf_Op *location_at_entry(const struct reading *reading, Dwarf_Die *die,
					 unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;

	if (!die || !dw.dwarf_attr(die, name, &attribute) ||
	    FROM(DW, dwarf_getlocation_addr)(&attribute, reading->address, &operations, &count, 1) <
		    1)
		return NULL;
	return count == 1 ? operations : NULL;
}

static enum place place_of(const struct reading *reading, Dwarf_Die *instance, int expected)
{
	const Dwarf_Op *place = location_at_entry(reading, instance, DW_AT_location);
	const Dwarf_Op *frame = location_at_entry(reading, reading->function, DW_AT_frame_base);

	if (!place || !KNOWS_REGISTERS)
		return PLACE_UNKNOWN;
	if (place->atom >= DW_OP_reg0 && place->atom <= DW_OP_reg31) {
		if (place->atom - DW_OP_reg0 == expected)
			return PLACE_AS_EXPECTED;
		return is_for_arguments(place->atom - DW_OP_reg0) ? PLACE_ELSEWHERE : PLACE_UNKNOWN;
	}
	if (place->atom != DW_OP_fbreg)
		return PLACE_UNKNOWN;
	/* Under ms_abi, an argument in a register is kept in the caller's frame. */
	if (expected != ON_STACK && frame && frame->atom == DW_OP_call_frame_cfa &&
	    (int64_t)place->number >= 0)
		return PLACE_ELSEWHERE;
	return PLACE_IN_FRAME;
}

static void add_parameter(struct prototype *prototype, const char *name, uint8_t type)
{
	unsigned int index = prototype->parameter_count++;
	bool is_usable = name && *name && strlen(name) <= UINT8_MAX &&
			 !name[strspn(name, "abcdefghijklmnopqrstuvwxyz_0123456789"
					    "ABCDEFGHIJKLMNOPQRSTUVWXYZ")];

	/* All the members of a parameter pack have its name. */
	for (unsigned int i = 0; is_usable && i < index; i++)
		is_usable = strcmp(prototype->parameter_names[i], name) != 0;
	prototype->parameter_types[index] = type;
	prototype->parameter_names[index] = is_usable ? xstrdup(name) : xformat("arg%u", index + 1);
}

static const char *why_unrecordable(struct c_type type)
{
	if (type.form == FORM_AGGREGATE)
		return "is a struct, class or union by value";
	if (type.form == FORM_WIDE || type.form == FORM_UNKNOWN)
		return "has a type that cannot be recorded";
	return NULL;
}

/* An inlined function's parameters are declared once, and each copy refers to those that it has. */
static Dwarf_Die *find_instance(Dwarf_Die *function, const Dwarf_Die *declared, Dwarf_Die *child)
{
	for (int end = dw.dwarf_child(function, child); !end;
	     end = dw.dwarf_siblingof(child, child)) {
		Dwarf_Attribute link;
		Dwarf_Die origin = *child;

		if (dw.dwarf_attr(child, DW_AT_abstract_origin, &link))
			dw.dwarf_formref_die(&link, &origin);
		if (origin.addr == declared->addr || child->addr == declared->addr)
			return child;
	}
	return NULL;
}

static char *read_parameter(struct reading *reading, Dwarf_Die *declared)
{
	struct prototype *prototype = reading->prototype;
	Dwarf_Die *instance = find_instance(reading->function, declared, &(Dwarf_Die){ 0 });
	const char *name = debug_text(declared, DW_AT_name);
	struct c_type type = debug_type_of(declared);
	const char *problem = why_unrecordable(type);
	uint8_t code = prototype_field_type(type, false);
	enum place place;

	/* gcc declares hidden parameters for all forms of a constructor, which most of them lack.
	 */
	if (debug_number(declared, DW_AT_artificial) && name && strncmp(name, "__", 2) == 0 &&
	    strcmp(name, "__closure") != 0 &&
	    (!instance || !dw.dwarf_attr(instance, DW_AT_location, &(Dwarf_Attribute){ 0 })))
		return NULL;
	if (prototype->parameter_count == LTTCTF_MAX_FIELDS - 1)
		return xformat("it has more than %d parameters", LTTCTF_MAX_FIELDS - 1);
	if (!code || (code == LTTCTF_TYPE_FLOAT && !reading->is_prototyped))
		problem = "has a type that cannot be recorded";
	place = problem ? PLACE_UNKNOWN : place_of(reading, instance, take_register(reading, code));
	if (place == PLACE_ELSEWHERE)
		problem = "is not where the calling convention puts it";
	if (!problem && reading->may_be_changed && place != PLACE_AS_EXPECTED &&
	    (place != PLACE_IN_FRAME || reading->linkage == LINKAGE_LOCAL))
		problem = "may have been optimized away";
	if (problem)
		return xformat("its parameter %.255s %s", name ?: "without a name", problem);
	add_parameter(prototype, name, code);
	return NULL;
}

static char *read_parameters(struct reading *reading)
{
	Dwarf_Die declaration = *reading->function;
	Dwarf_Attribute link;
	char *problem = NULL;
	Dwarf_Die child;
	int end;

	/* With link-time optimization, the way to the declaration has two steps. */
	for (int step = 0; step < 2 && dw.dwarf_attr(&declaration, DW_AT_abstract_origin, &link);
	     step++) {
		if (!dw.dwarf_formref_die(&link, &declaration))
			return xstrdup("its debug data is damaged");
	}
	for (end = dw.dwarf_child(&declaration, &child); !end && !problem;
	     end = dw.dwarf_siblingof(&child, &child)) {
		int tag = dw.dwarf_tag(&child);

		if (tag == DW_TAG_formal_parameter)
			problem = read_parameter(reading, &child);
		else if (tag == DW_TAG_unspecified_parameters)
			problem = xstrdup("it is variadic");
		else if (tag == DW_TAG_GNU_formal_parameter_pack)
			problem = xstrdup("it takes a parameter pack");
	}
	return problem ?: end < 0 ? xstrdup("its debug data is damaged") : NULL;
}

static char *read_result(struct reading *reading)
{
	struct c_type type = debug_type_of(reading->function);

	if (why_unrecordable(type))
		return xformat("its result %s", why_unrecordable(type));
	if (type.form != FORM_VOID && reading->may_be_changed && reading->linkage == LINKAGE_LOCAL)
		return xstrdup("its result may have been optimized away");
	reading->prototype->result = prototype_field_type(type, true);
	return NULL;
}

static bool is_c(uint64_t language)
{
	enum { LANG_C17 = 0x2c };

	return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
	       language == DW_LANG_C11 || language == LANG_C17;
}

static bool is_cxx(uint64_t language)
{
	enum { LANG_CXX_17 = 0x2a, LANG_CXX_20 };

	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
	       language == LANG_CXX_17 || language == LANG_CXX_20;
}

/* With -g1, a function is listed as if it took and returned nothing. */
static bool has_types(Dwarf_Die *function, Dwarf_Die *unit)
{
	Dwarf_Attribute attribute;
	Dwarf_Die child;

	if (debug_attribute(function, DW_AT_type, &attribute) ||
	    debug_attribute(function, DW_AT_prototyped, &attribute) ||
	    dw.dwarf_attr(function, DW_AT_abstract_origin, &attribute) ||
	    (dw.dwarf_child(function, &child) == 0 &&
	     dw.dwarf_tag(&child) == DW_TAG_formal_parameter))
		return true;
	for (int end = dw.dwarf_child(unit, &child); !end;
	     end = dw.dwarf_siblingof(&child, &child)) {
		if (dw.dwarf_tag(&child) == DW_TAG_base_type)
			return true;
	}
	return false;
}

char *debug_prototype_read(Dwarf_Die *function, uint64_t address, enum function_linkage linkage,
			   struct prototype *prototype)
{
	struct reading reading = { function, address, linkage, .prototype = prototype };
	enum result_way way = debug_result_way(function);
	uint64_t language;
	char *problem;
	char *later;
	Dwarf_Die unit;

	if (!FROM(DW, dwarf_diecu)(function, &unit, NULL, NULL) || !has_types(function, &unit))
		return xstrdup("its debug data has no types");
	language = debug_number(&unit, DW_AT_language);
	if (!is_c(language) && !is_cxx(language))
		return xstrdup("it is not written in C or C++");
	if (debug_number(function, DW_AT_calling_convention) > DW_CC_normal)
		return xstrdup("its compiler gave it a calling convention of its own");
	if (way == RESULT_UNCLEAR)
		return xstrdup("its debug data does not say how its result is passed");
	reading.is_prototyped = is_cxx(language) || debug_number(function, DW_AT_prototyped);
	/* clang lists a function's calls only when it optimizes. */
	reading.may_be_changed = linkage != LINKAGE_IMPORTED &&
				 strncmp(debug_text(&unit, DW_AT_producer) ?: "", "GNU ", 4) != 0 &&
				 (debug_number(function, DW_AT_call_all_calls) ||
				  debug_number(function, DW_AT_GNU_all_call_sites));
	if (way == RESULT_IN_MEMORY) {
		take_register(&reading, LTTCTF_TYPE_POINTER);
		add_parameter(prototype, "ret_address", LTTCTF_TYPE_POINTER);
	}
	problem = read_parameters(&reading);
	later = read_result(&reading);
	if (problem)
		free(later);
	return problem ?: later;
}
