#include "tools/filter/time-parse.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

#include "tools/common/alloc.h"

#define SECOND INT64_C(1000000000)
/* As seconds this is in the year 5138, so a larger number must be nanoseconds. */
#define MAX_SECONDS INT64_C(100000000000)

static const char *skip_spaces(const char *text)
{
	return text + strspn(text, " \t\r\n");
}

/* In billionths, exactly: a double cannot hold a time to the nanosecond. */
static const char *parse_fraction(const char *text, __int128_t *billionths)
{
	int64_t weight = SECOND;

	if (*text == '.') {
		for (text++; isdigit((unsigned char)*text); text++)
			*billionths += (*text - '0') * (weight /= 10);
	}
	return text;
}

static bool parse_amount(const char *text, bool is_offset, __int128_t *ns)
{
	static const struct {
		const char *name;
		int64_t ns;
	} units[] = { { "ns", 1 },	     { "us", 1000 },	     { "ms", 1000000 },
		      { "s", SECOND },	     { "min", 60 * SECOND }, { "m", 60 * SECOND },
		      { "h", 3600 * SECOND } };
	size_t digits = strspn(text, "0123456789");
	uint64_t whole = digits ? strtoull(text, NULL, 10) : 0;
	__int128_t billionths = (__int128_t)whole * SECOND;
	const char *rest = skip_spaces(parse_fraction(text + digits, &billionths));
	int64_t unit = whole < MAX_SECONDS || is_offset ? SECOND : 1;

	if (!digits && (*text != '.' || !isdigit((unsigned char)text[1])))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (strncasecmp(rest, units[i].name, strlen(units[i].name)) == 0) {
			rest += strlen(units[i].name);
			unit = units[i].ns;
			break;
		}
	}
	*ns = billionths / SECOND * unit + billionths % SECOND * unit / SECOND;
	return !*skip_spaces(rest);
}

static bool parse_clock_time(const char *text, int64_t first, __int128_t *ns)
{
	time_t start = first / SECOND;
	bool has_date = strchr(text, '-');
	struct tm fields;
	const char *rest;

	localtime_r(&start, &fields);
	fields.tm_hour = fields.tm_min = fields.tm_sec = 0;
	fields.tm_isdst = -1;
	rest = has_date ? strptime(text, "%Y-%m-%d", &fields) : text;
	if (rest && *skip_spaces(rest))
		rest = strptime(rest + (toupper((unsigned char)*rest) == 'T'), " %H:%M", &fields);
	if (rest && *rest == ':')
		rest = strptime(rest, ":%S", &fields);
	if (!rest)
		return false;
	*ns = (__int128_t)mktime(&fields) * SECOND;
	/* A trace that starts before midnight goes on after it. */
	if (!has_date && *ns < (__int128_t)first - 12 * 3600 * SECOND) {
		fields.tm_mday++;
		fields.tm_isdst = -1;
		*ns = (__int128_t)mktime(&fields) * SECOND;
	}
	return !*skip_spaces(parse_fraction(rest, ns));
}

bool moment_parse(const char *text, int64_t first, int64_t *time)
{
	__int128_t ns = 0;
	bool is_valid;

	text = skip_spaces(text);
	if (*text == '+') {
		is_valid = parse_amount(text + 1, true, &ns);
		ns += first;
	} else {
		is_valid = strpbrk(text, ":-") ? parse_clock_time(text, first, &ns) :
						 parse_amount(text, false, &ns);
	}
	*time = ns > INT64_MAX ? INT64_MAX : ns < INT64_MIN ? INT64_MIN : (int64_t)ns;
	return is_valid;
}
