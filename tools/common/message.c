#include "tools/common/message.h"

#include <errno.h>
#include <stdarg.h>
#include <unistd.h>

#include "tools/common/alloc.h"
#include "tools/common/quote.h"

bool (*say_filter)(const char *line);

void say(const char *format, ...)
{
	va_list arguments;
	char *line;
	char *text;

	va_start(arguments, format);
	text = xformat_list(format, arguments);
	va_end(arguments);
	line = quote_for_terminal(text);
	if (!say_filter || say_filter(line))
		fprintf(stderr, "lttctf: %s\n", line);
	free(line);
	free(text);
}

void print_path(const char *path)
{
	char *safe = quote_for_terminal(path);

	puts(isatty(STDOUT_FILENO) ? safe : path);
	free(safe);
}

const char *advice_for(int error, const char *otherwise)
{
	switch (error) {
	case EMFILE:
		return "raise ulimit -n";
	case EFBIG:
		return "raise ulimit -f";
	case ENOMEM:
		return "raise ulimit -v";
	default:
		return otherwise;
	}
}
