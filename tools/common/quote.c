#include "tools/common/quote.h"

#include <stdint.h>
#include <string.h>

#include "tools/common/alloc.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+.-"

/* By hand, because mbrtowc() would make the answer depend on which locales are installed. */
size_t printable_length(const char *text)
{
	/* The first of these also rules out the C1 controls. */
	static const uint32_t lowest[] = { [2] = 0xa0, [3] = 0x800, [4] = 0x10000 };
	unsigned char lead = text[0];
	size_t length = 2 + (lead >= 0xe0) + (lead >= 0xf0);
	uint32_t code = lead & (0x7f >> length);

	if (lead < 0xc0 || lead > 0xf4)
		return lead >= ' ' && lead <= '~';
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	if (code < lowest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return length;
}

/* Writes what is unprintable, and any of `special`, as \xNN. */
static char *escape(const char *text, const char *special)
{
	char *escaped = xcalloc(strlen(text) + 1, strlen("\\xNN"));
	char *out = escaped;

	while (*text) {
		size_t length = strchr(special, *text) ? 0 : printable_length(text);

		if (length)
			out = mempcpy(out, text, length);
		else
			out += sprintf(out, "\\x%02x", (unsigned char)*text);
		text += length ? length : 1;
	}
	return escaped;
}

char *quote_for_terminal(const char *text)
{
	return escape(text, "");
}

char *quote_for_shell(const char *text)
{
	char *escaped;
	char *word;

	if (*text && text[strspn(text, PLAIN_CHARACTERS "/:@,")] == '\0')
		return xstrdup(text);
	escaped = escape(text, "'\\");
	word = xformat("%s'%s'", strcmp(escaped, text) ? "$" : "", escaped);
	free(escaped);
	return word;
}

char *quote_for_file_name(const char *text)
{
	char *name = xstrdup(*text ? text : "_");

	for (char *at = name; *at;) {
		size_t length = printable_length(at);

		if (length <= 1 && !strchr(PLAIN_CHARACTERS, *at))
			*at = '_';
		at += length ? length : 1;
	}
	if (name[0] == '.' || name[0] == '-')
		name[0] = '_';
	return name;
}
