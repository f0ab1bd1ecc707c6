#include "tools/ctf/model/error.h"

#include "tools/common/alloc.h"
#include "tools/ctf/model/bits.h"

void ctf_fail(struct ctf_error *error, unsigned int line, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	error->message = xformat_list(format, arguments);
	va_end(arguments);
	error->line = line;
	longjmp(error->handler, 1);
}

unsigned int ctf_count_lines(const char *text, size_t length)
{
	unsigned int count = 0;

	while (length--)
		count += text[length] == '\n';
	return count;
}

void ctf_blame_null(struct ctf_parse_error *error, const char *text, const char *null,
		    size_t length)
{
	free(error->message);
	error->message = xstrdup("the text has a null character");
	error->line = 1 + ctf_count_lines(text, null - text);
	/* A crash can leave zeros where the end of the text should be. */
	error->is_truncated = bytes_are_zeros(null, text + length - null);
}
