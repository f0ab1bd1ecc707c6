/* Numbers as people write and read them. */
#ifndef LTTCTF_COMMON_UNITS_H
#define LTTCTF_COMMON_UNITS_H

#include <stdbool.h>
#include <stdint.h>

/* Returned by value, so that `.text` can be an argument of printf(). */
struct number_text {
	char text[32];
};

/* 18,204 */
struct number_text format_count(uint64_t count);

/* 612 B, 48.8 KiB */
struct number_text format_size(uint64_t bytes);

/* 250ms, 90s, 2h: in the largest unit that loses nothing. */
struct number_text format_exact_duration(uint64_t ns);

/* Accepts 4096, 64k, 1.5M, "4 MiB" or 1GB, in any case. Every unit is a power of 1024. */
bool parse_size(const char *text, uint64_t *bytes);

/* Accepts 250ms, 1.5s, "10 min", 2h or 1d, and ns and us too. A bare number is of seconds. */
bool parse_duration(const char *text, uint64_t *ns);

/* Accepts decimal digits, with spaces around them. */
bool parse_count(const char *text, uint64_t max, uint64_t *count);

/* Accepts yes, no and their usual synonyms. Returns NULL, or a message for the caller to free. */
char *parse_switch(const char *name, const char *text, bool *is_on);

static inline const char *plural(uint64_t count, const char *one, const char *many)
{
	return count == 1 ? one : many;
}

#endif
