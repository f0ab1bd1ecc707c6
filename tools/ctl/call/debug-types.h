/* Reads the types of parameters and results from DWARF. */
#ifndef LTTCTF_CTL_CALL_DEBUG_TYPES_H
#define LTTCTF_CTL_CALL_DEBUG_TYPES_H

#include "tools/ctl/call/known-types.h"
#include "tools/symbols/libdw.h"

/* These also look at the entries that this one is an instance or the definition of. */
Dwarf_Attribute *debug_attribute(Dwarf_Die *die, unsigned int name, Dwarf_Attribute *attribute);
const char *debug_text(Dwarf_Die *die, unsigned int name);
uint64_t debug_number(Dwarf_Die *die, unsigned int name); /* or a flag; 0 if there is none */

/* The type of a parameter or a member, or a function's result. */
struct c_type debug_type_of(Dwarf_Die *die);

enum result_way { RESULT_IN_REGISTERS, RESULT_IN_MEMORY, RESULT_UNCLEAR };

/* Whether x86-64 passes the function a hidden address at which to put its result. */
enum result_way debug_result_way(Dwarf_Die *function);

#endif
