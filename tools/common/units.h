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

/* Takes 4096, 64k, 1.5M, "4 MiB" or 1GB, in any case. Every unit is a power of 1024. */
bool parse_size(const char *text, uint64_t *bytes);

static inline const char *plural(uint64_t count, const char *one, const char *many)
{
	return count == 1 ? one : many;
}

#endif
