#include "tools/remote/function-name.h"

#include <string.h>

#include "liblttctf/shared/demangle.h"

#define LONGEST_DEMANGLED 16384

void function_name_of(char name[LTTCTF_FUNCTION_NAME_SIZE], const char *symbol)
{
	static char text[LONGEST_DEMANGLED];
	bool is_demangled = false;

#if WITH_LIBIBERTY
	is_demangled = (strncmp(symbol, "_Z", 2) == 0 || strncmp(symbol, "_R", 2) == 0) &&
		       lttctf_demangle(symbol, text, sizeof(text));
#endif
	lttctf_function_name(name, symbol, is_demangled ? text : NULL);
}
