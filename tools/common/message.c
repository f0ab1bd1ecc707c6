#include "tools/common/message.h"

#include <stdarg.h>

#include "tools/common/alloc.h"
#include "tools/common/quote.h"

void say(const char *format, ...)
{
	va_list arguments;
	char *line;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	line = quote_for_terminal(must_have(text));
	fprintf(stderr, "lttctf: %s\n", line);
	free(line);
	free(text);
}
