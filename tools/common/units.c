#include "tools/common/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tools/common/alloc.h"

static const char prefixes[] = "KMGTPE";

/* Of the names for one unit, the last is the one shown. */
static const struct {
	const char *name;
	uint64_t ns;
} units[] = {
	{ "ns", 1 },
	{ "us", 1000 },
	{ "ms", 1000000 },
	{ "", 1000000000 },
	{ "sec", 1000000000 },
	{ "s", 1000000000 },
	{ "m", 60000000000 },
	{ "min", 60000000000 },
	{ "h", 3600000000000 },
	{ "d", 86400000000000 },
};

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

struct number_text format_exact_duration(uint64_t ns)
{
	struct number_text result;
	size_t i = ARRAY_SIZE(units) - 1;

	while (ns % units[i].ns)
		i--;
	snprintf(result.text, sizeof(result.text), "%" PRIu64 "%s", ns / units[i].ns,
		 units[i].name);
	return result;
}

static const char *skip_spaces(const char *text)
{
	return text + strspn(text, " \t");
}

/* Returns what follows the number and its spaces, or NULL. */
static const char *parse_decimal(const char *text, long double *value)
{
	char *end;

	text = skip_spaces(text);
	if (!isdigit((unsigned char)*text))
		return NULL;
	*value = strtold(text, &end);
	return end == text + strspn(text, "0123456789.") ? skip_spaces(end) : NULL;
}

bool parse_size(const char *text, uint64_t *bytes)
{
	const char *prefix;
	long double value;

	text = parse_decimal(text, &value);
	if (!text)
		return false;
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

bool parse_duration(const char *text, uint64_t *ns)
{
	long double value;

	text = parse_decimal(text, &value);
	for (size_t i = 0; text && i < ARRAY_SIZE(units); i++) {
		size_t length = strlen(units[i].name);

		if (strncasecmp(text, units[i].name, length) == 0 && !*skip_spaces(text + length) &&
		    value * units[i].ns < (long double)INT64_MAX) {
			*ns = (uint64_t)(value * units[i].ns + 0.5L);
			return true;
		}
	}
	return false;
}

bool parse_count(const char *text, uint64_t max, uint64_t *count)
{
	long double value;
	const char *rest = parse_decimal(text, &value);

	if (!rest || *rest || strchr(text, '.') || value > (long double)max)
		return false;
	*count = (uint64_t)value;
	return true;
}

char *parse_switch(const char *name, const char *text, bool *is_on)
{
	static const char *const words[] = { "no", "yes", "false", "true", "off", "on", "0", "1" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (strcasecmp(text, words[i]) == 0) {
			*is_on = i % 2;
			return NULL;
		}
	}
	return xformat("%s cannot be \"%s\"; choose yes or no", name, text);
}
