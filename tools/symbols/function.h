/* Groups places by the compiled function that holds them, without opening DWARF. */
#ifndef LTTCTF_SYMBOLS_FUNCTION_H
#define LTTCTF_SYMBOLS_FUNCTION_H

#include "tools/symbols/symbols.h"

/* Equal ones have one address. */
struct function {
	const char *name; /* or libfoo.so+0x1a2b for where it starts, or [libfoo.so] */
	const char *short_name;
	const struct module *module; /* NULL outside them all */
};

/* The function of a place that is in no module and has no name. */
#define UNNAMED_CODE "[generated code]"

/* An inlined function, and a part that the compiler split off, belong to the function around them.
 */
const struct function *location_function(struct symbols *symbols, struct location *location);

#endif
