#include "tools/common/alloc.h"

#include <string.h>

int out_of_memory_status = EXIT_FAILURE;

void *must_have(void *allocation)
{
	if (allocation)
		return allocation;
	fputs("lttctf: out of memory\n", stderr);
	exit(out_of_memory_status);
}

void *xcalloc(size_t count, size_t size)
{
	return must_have(calloc(count ? count : 1, size));
}

char *xstrdup(const char *string)
{
	return must_have(strdup(string));
}

char *xformat_list(const char *format, va_list arguments)
{
	char *text;

	return must_have(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *xformat(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = xformat_list(format, arguments);
	va_end(arguments);
	return text;
}

void *xgrow(void *array, size_t *capacity, size_t wanted, size_t item_size)
{
	size_t old = *capacity;

	if (array && wanted <= old)
		return array;
	*capacity = wanted > 2 * old ? wanted : 2 * old + 1;
	array = must_have(reallocarray(array, *capacity, item_size));
	memset((char *)array + old * item_size, 0, (*capacity - old) * item_size);
	return array;
}
