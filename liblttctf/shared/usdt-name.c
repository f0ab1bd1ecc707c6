#include "liblttctf/shared/usdt-name.h"

#include <string.h>

#include "liblttctf/shared/usdt-argument.h"

/* A suffix that ends in another comes before it. */
static const char suffixes[][2][9] = {
	{ "__start", "__done" }, { "__entry", "__return" }, { "__begin", "__end" },
	{ "_start", "_done" },	 { "_entry", "_return" },   { "_begin", "_end" },
};

static bool skip(const char **at, const char *end, const char *text)
{
	size_t length = strlen(text);

	if ((size_t)(end - *at) < length || memcmp(*at, text, length) != 0)
		return false;
	for (*at += length; *at < end && **at == ' ';)
		++*at;
	return true;
}

bool lttctf_usdt_is_pattern(const char *pattern, size_t length)
{
	return skip(&pattern, pattern + length, LTTCTF_USDT_PREFIX);
}

size_t lttctf_usdt_glob_length(const char *pattern, size_t length)
{
	const char *list =
		lttctf_usdt_is_pattern(pattern, length) ? memchr(pattern, '(', length) : NULL;

	return list ? (size_t)(list - pattern) : length;
}

bool lttctf_usdt_read_strings(const char *pattern, size_t length, uint32_t *strings)
{
	const char *at = pattern + lttctf_usdt_glob_length(pattern, length);
	const char *end = pattern + length;

	*strings = 0;
	if (!skip(&at, end, "("))
		return true;
	for (unsigned int i = 0; i < LTTCTF_USDT_MAX_ARGUMENTS; i++) {
		if (skip(&at, end, "string"))
			*strings |= 1U << i;
		else if (!skip(&at, end, "_"))
			return false;
		if (!skip(&at, end, ","))
			return skip(&at, end, ")") && at == end;
	}
	return false;
}

struct lttctf_usdt_half lttctf_usdt_half_of(const char *name, size_t length)
{
	for (size_t i = 0; i < 2 * sizeof(suffixes) / sizeof(*suffixes); i++) {
		const char *suffix = suffixes[i / 2][i % 2];
		size_t size = strlen(suffix);

		if (size < length && memcmp(name + length - size, suffix, size) == 0)
			return (struct lttctf_usdt_half){ i % 2 ? LTTCTF_ROLE_SPAN_END :
								  LTTCTF_ROLE_SPAN_BEGIN,
							  length - size,
							  suffixes[i / 2][!(i % 2)] };
	}
	return (struct lttctf_usdt_half){ LTTCTF_ROLE_POINT, length, NULL };
}
