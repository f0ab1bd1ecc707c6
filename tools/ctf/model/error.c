#include "tools/ctf/model/error.h"

#include "tools/common/alloc.h"

void ctf_fail(struct ctf_error *error, unsigned int line, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	error->message = xformat_list(format, arguments);
	va_end(arguments);
	error->line = line;
	longjmp(error->handler, 1);
}
