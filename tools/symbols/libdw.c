#include "tools/symbols/libdw.h"

#include "tools/common/library.h"

#define FIND(function) dw.function = FROM(DW, function);

struct libdw dw;

const char *libdw_load(void)
{
	const char *problem = library_load(LIBRARY_DW);

	if (problem || dw.elf_version)
		return problem;
	LIBDW_FUNCTIONS(FIND)
	dw.elf_version(EV_CURRENT);
	return NULL;
}
