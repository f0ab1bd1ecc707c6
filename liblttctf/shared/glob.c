#include "liblttctf/shared/glob.h"

/* Returns the end of the bracket expression, or NULL when it is not closed. */
static const char *match_set(const char *glob, const char *end, unsigned char byte, bool *matches)
{
	bool negated = glob < end && (*glob == '!' || *glob == '^');
	const char *first = glob + negated;
	bool found = false;

	for (glob = first; glob < end; glob++) {
		unsigned char low = *glob;
		unsigned char high = low;

		if (low == ']' && glob > first) {
			*matches = found != negated;
			return glob + 1;
		}
		if (end - glob > 2 && glob[1] == '-' && glob[2] != ']') {
			glob += 2;
			high = *glob;
		}
		found |= low <= byte && byte <= high;
	}
	return NULL;
}

/* Returns the rest of the glob if its first element matches the byte. */
static const char *match_byte(const char *glob, const char *end, char byte)
{
	if (*glob == '?')
		return glob + 1;
	if (*glob == '[') {
		bool matches = false;
		const char *rest = match_set(glob + 1, end, byte, &matches);

		if (rest)
			return matches ? rest : NULL;
	}
	if (*glob == '\\' && end - glob > 1)
		glob++;
	return *glob == byte ? glob + 1 : NULL;
}

bool lttctf_glob_match(const char *glob, size_t glob_length, const char *text, size_t text_length)
{
	const char *end = glob + glob_length;
	const char *after_star = NULL;
	size_t star_reach = 0;

	for (size_t at = 0; at < text_length;) {
		const char *rest;

		if (glob < end && *glob == '*') {
			after_star = ++glob;
			star_reach = at;
			continue;
		}
		rest = glob < end ? match_byte(glob, end, text[at]) : NULL;
		if (rest) {
			glob = rest;
			at++;
		} else if (after_star) {
			glob = after_star;
			at = ++star_reach;
		} else {
			return false;
		}
	}
	while (glob < end && *glob == '*')
		glob++;
	return glob == end;
}
