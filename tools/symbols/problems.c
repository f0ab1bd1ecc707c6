#include "tools/symbols/problems.h"

void note_problem(struct symbols *symbols, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = xformat_list(format, arguments);
	va_end(arguments);
	dictionary_intern(&symbols->problems, text, strlen(text));
	free(text);
}
