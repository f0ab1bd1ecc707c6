#include "tools/ctf/model/fact-line.h"

#include <inttypes.h>

static void add_escaped(struct buffer *out, const char *text)
{
	for (; text && *text; text++) {
		if (*text == '\t' || *text == '\n')
			buffer_add_text(out, *text == '\t' ? "\\t" : "\\n");
		else if (*text == '\\')
			buffer_add_text(out, "\\\\");
		else
			buffer_add_byte(out, *text);
	}
}

void ctf_fact_add(struct buffer *out, const char *kind, const char *types, ...)
{
	char number[sizeof("-9223372036854775808")];
	va_list values;

	va_start(values, types);
	buffer_add_text(out, kind);
	for (; *types; types++) {
		buffer_add_byte(out, '\t');
		if (*types == 'n')
			snprintf(number, sizeof(number), "%" PRId64, va_arg(values, int64_t));
		add_escaped(out, *types == 'n' ? number : va_arg(values, const char *));
	}
	buffer_add_byte(out, '\n');
	va_end(values);
}

bool ctf_fact_next(struct ctf_fact_reader *reader)
{
	const char *at = reader->next;
	const char *end = at == reader->end ? NULL : memchr(at, '\n', (size_t)(reader->end - at));
	size_t count = 0;
	char *out;

	if (!end)
		return false;
	reader->line = at;
	reader->next = end + 1;
	reader->kind = out = buffer_reserve(&reader->text, (size_t)(end - at));
	for (; at < end; at++) {
		if (*at == '\t') {
			*out++ = '\0';
			if (count < CTF_MAX_FACT_VALUES)
				reader->values[count++] = out;
		} else if (*at == '\\' && at + 1 < end) {
			at++;
			*out++ = (char)(*at == 't' ? '\t' : *at == 'n' ? '\n' : *at);
		} else {
			*out++ = *at;
		}
	}
	*out = '\0';
	while (count < CTF_MAX_FACT_VALUES)
		reader->values[count++] = "";
	return true;
}
