#include "tools/symbols/libdw.h"

#include "tools/common/library.h"

#define FIND(function) dw.function = FROM(DW, function);

struct libdw dw;

const char *libdw_load(void)
{
	const char *absence = library_load(LIBRARY_DW);

	if (absence || dw.elf_version)
		return absence;
	LIBDW_FUNCTIONS(FIND)
	dw.elf_version(EV_CURRENT);
	return NULL;
}
