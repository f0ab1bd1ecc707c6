/* Whether a text begins with another. */
#ifndef LTTCTF_COMMON_PREFIX_H
#define LTTCTF_COMMON_PREFIX_H

#include <stdbool.h>
#include <string.h>

static inline bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

#endif
