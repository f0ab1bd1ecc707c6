/* Makes a prototype from a function's DWARF. It leaves out any value that might be wrong. */
#ifndef LTTCTF_CTL_CALL_DEBUG_PROTOTYPE_H
#define LTTCTF_CTL_CALL_DEBUG_PROTOTYPE_H

#include "tools/ctl/call/prototype.h"
#include "tools/symbols/libdw.h"

enum function_linkage {
	LINKAGE_IMPORTED, /* only calls from other modules matter, and those follow the ABI */
	LINKAGE_GLOBAL,
	LINKAGE_LOCAL, /* the compiler knows all its callers */
};

/*
 * Fills in the leading parameters and the result, as far as they can be read at that address.
 * `this` and the address for a result in memory count as parameters. Returns NULL if that is all,
 * or else the first reason why not, for the caller to free.
 */
char *debug_prototype_read(Dwarf_Die *function, uint64_t address, enum function_linkage linkage,
			   struct prototype *prototype);

#endif
