#include "tools/ctl/call/debug-types.h"

#include <string.h>

#include <lttctf/abi.h>

#include "tools/common/library.h"

/* Damaged data may hold a circle of types. */
#define MAX_STEPS 64
#define MAX_MEMBERS 4096
#define LARGEST_IN_REGISTERS 16
#define SMALLEST_WIDE_VECTOR 32

Dwarf_Attribute *debug_attribute(Dwarf_Die *die, unsigned int name, Dwarf_Attribute *attribute)
{
	return FROM(DW, dwarf_attr_integrate)(die, name, attribute);
}

const char *debug_text(Dwarf_Die *die, unsigned int name)
{
	return dw.dwarf_formstring(debug_attribute(die, name, &(Dwarf_Attribute){ 0 }));
}

uint64_t debug_number(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;
	bool flag;

	if (!debug_attribute(die, name, &attribute))
		return 0;
	if (FROM(DW, dwarf_formflag)(&attribute, &flag) == 0)
		return flag;
	return dw.dwarf_formudata(&attribute, &number) == 0 ? number : 0;
}

/* Goes to the entry's type, past typedefs and qualifiers. Returns its tag, or 0 for void. */
static int go_to_type(Dwarf_Die *die, bool *is_const)
{
	for (int step = 0; step < MAX_STEPS; step++) {
		Dwarf_Attribute link;
		int tag;

		if (!debug_attribute(die, DW_AT_type, &link))
			return 0;
		if (!dw.dwarf_formref_die(&link, die) ||
		    (dw.dwarf_attr(die, DW_AT_signature, &link) &&
		     !dw.dwarf_formref_die(&link, die)))
			break;
		tag = dw.dwarf_tag(die);
		*is_const |= tag == DW_TAG_const_type;
		if (tag != DW_TAG_const_type && tag != DW_TAG_typedef &&
		    tag != DW_TAG_volatile_type && tag != DW_TAG_restrict_type &&
		    tag != DW_TAG_atomic_type)
			return tag ?: DW_TAG_hi_user;
	}
	return DW_TAG_hi_user;
}

static struct c_type value_of(uint8_t code)
{
	return (struct c_type){ FORM_VALUE, .code = code };
}

static struct c_type base_type(Dwarf_Die *type)
{
	uint64_t encoding = debug_number(type, DW_AT_encoding);
	uint64_t size = debug_number(type, DW_AT_byte_size);
	bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;

	if (encoding == DW_ATE_float && (size == sizeof(float) || size == sizeof(double)))
		return value_of(size == sizeof(float) ? LTTCTF_TYPE_FLOAT : LTTCTF_TYPE_DOUBLE);
	if (encoding == DW_ATE_boolean && size == 1)
		return value_of(LTTCTF_TYPE_BOOL);
	if ((size == 1 || size == 2 || size == 4 || size == 8) &&
	    (is_signed || encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char ||
	     encoding == DW_ATE_UTF))
		return value_of(LTTCTF_INTEGER_TYPE_(size, is_signed));
	return (struct c_type){ .form = FORM_WIDE };
}

static struct c_type pointer_type(Dwarf_Die target)
{
	bool is_const = false;

	if (go_to_type(&target, &is_const) == DW_TAG_base_type &&
	    strcmp(debug_text(&target, DW_AT_name) ?: "", "char") == 0)
		return (struct c_type){ FORM_CHAR_POINTER, .is_const = is_const };
	return value_of(LTTCTF_TYPE_POINTER);
}

static struct c_type enumeration_type(Dwarf_Die type)
{
	uint64_t size = debug_number(&type, DW_AT_byte_size);

	if (go_to_type(&type, &(bool){ false }) == DW_TAG_base_type)
		return base_type(&type);
	return size && size <= sizeof(uint64_t) ? value_of(LTTCTF_INTEGER_TYPE_(size, true)) :
						  (struct c_type){ .form = FORM_UNKNOWN };
}

static bool is_aggregate(int tag)
{
	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

struct c_type debug_type_of(Dwarf_Die *die)
{
	Dwarf_Die type = *die;
	int tag = go_to_type(&type, &(bool){ false });

	switch (tag) {
	case 0:
		return (struct c_type){ .form = FORM_VOID };
	case DW_TAG_base_type:
		return base_type(&type);
	case DW_TAG_pointer_type:
		return pointer_type(type);
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		return value_of(LTTCTF_TYPE_POINTER);
	case DW_TAG_enumeration_type:
		return enumeration_type(type);
	default:
		return (struct c_type){ .form = is_aggregate(tag) ? FORM_AGGREGATE : FORM_UNKNOWN };
	}
}

struct contents {
	unsigned int members;
	bool has_vector;
	bool is_odd; /* it is packed or unknown */
	bool has_methods; /* so it may have a destructor, or a constructor that copies */
};

static void add_type(struct contents *contents, Dwarf_Die owner, uint64_t offset);

static void add_members(struct contents *contents, Dwarf_Die *type, uint64_t offset)
{
	Dwarf_Die child;

	contents->is_odd |= debug_number(type, DW_AT_declaration);
	for (int end = dw.dwarf_child(type, &child); !end;
	     end = dw.dwarf_siblingof(&child, &child)) {
		int tag = dw.dwarf_tag(&child);

		contents->has_methods |=
			tag == DW_TAG_subprogram || debug_number(&child, DW_AT_virtuality) ||
			(tag == DW_TAG_member && debug_number(&child, DW_AT_artificial));
		if ((tag == DW_TAG_member || tag == DW_TAG_inheritance) &&
		    !debug_number(&child, DW_AT_declaration) &&
		    !debug_number(&child, DW_AT_bit_size))
			add_type(contents, child,
				 offset + debug_number(&child, DW_AT_data_member_location));
	}
}

static void add_type(struct contents *contents, Dwarf_Die owner, uint64_t offset)
{
	int tag = go_to_type(&owner, &(bool){ false });
	uint64_t size = debug_number(&owner, DW_AT_byte_size);

	if (++contents->members > MAX_MEMBERS)
		contents->is_odd = true;
	else if (tag == DW_TAG_array_type && debug_number(&owner, DW_AT_GNU_vector))
		contents->has_vector = true;
	else if (tag == DW_TAG_array_type)
		add_type(contents, owner, offset);
	else if (is_aggregate(tag))
		add_members(contents, &owner, offset);
	else
		contents->is_odd |= tag == DW_TAG_hi_user || size > sizeof(uint64_t) ||
				    offset % (size ?: sizeof(uint64_t));
}

enum result_way debug_result_way(Dwarf_Die *function)
{
	struct contents contents = { 0 };
	Dwarf_Die type = *function;
	int tag = go_to_type(&type, &(bool){ false });
	uint64_t convention = debug_number(&type, DW_AT_calling_convention);
	uint64_t size = debug_number(&type, DW_AT_byte_size);

	if (!is_aggregate(tag))
		return tag == DW_TAG_hi_user || tag == DW_TAG_array_type ||
				       size > LARGEST_IN_REGISTERS ?
			       RESULT_UNCLEAR :
			       RESULT_IN_REGISTERS;
	add_members(&contents, &type, 0);
	if (convention == DW_CC_pass_by_reference ||
	    (size > LARGEST_IN_REGISTERS && (size < SMALLEST_WIDE_VECTOR || !contents.has_vector)))
		return RESULT_IN_MEMORY;
	if (size > LARGEST_IN_REGISTERS || contents.is_odd ||
	    (contents.has_methods && convention != DW_CC_pass_by_value))
		return RESULT_UNCLEAR;
	return RESULT_IN_REGISTERS;
}
