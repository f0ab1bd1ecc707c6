#include "tools/common/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char prefixes[] = "KMGTPE";

struct number_text format_count(uint64_t count)
{
	struct number_text result = { "" };
	char digits[24];
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);
	char *out = result.text;

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	return result;
}

struct number_text format_size(uint64_t bytes)
{
	struct number_text result;
	double scaled = (double)bytes / 1024;
	const char *prefix = prefixes;

	if (bytes < 1024) {
		snprintf(result.text, sizeof(result.text), "%" PRIu64 " B", bytes);
		return result;
	}
	for (; scaled >= 1023.95; prefix++)
		scaled /= 1024;
	snprintf(result.text, sizeof(result.text), "%.1f %ciB", scaled, *prefix);
	return result;
}

static const char *skip_spaces(const char *text)
{
	return text + strspn(text, " \t");
}

bool parse_size(const char *text, uint64_t *bytes)
{
	const char *prefix;
	long double value;
	char *end;

	text = skip_spaces(text);
	if (!isdigit((unsigned char)*text))
		return false;
	value = strtold(text, &end);
	if (end != text + strspn(text, "0123456789."))
		return false;
	text = skip_spaces(end);
	prefix = *text ? strchr(prefixes, toupper((unsigned char)*text)) : NULL;
	if (prefix) {
		value *= (long double)(UINT64_C(1) << 10 * (prefix - prefixes + 1));
		text += strncasecmp(text + 1, "i", 1) == 0 ? 2 : 1;
	}
	text += strncasecmp(text, "b", 1) == 0;
	if (*skip_spaces(text) || value >= (long double)INT64_MAX)
		return false;
	*bytes = (uint64_t)value;
	return true;
}
