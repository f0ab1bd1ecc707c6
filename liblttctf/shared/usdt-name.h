/*
 * The names of USDT probes' events, and the patterns that choose them. A pattern may end in a list
 * that says which arguments are strings: usdt:python:line(string, string, _).
 */
#ifndef LTTCTF_SHARED_USDT_NAME_H
#define LTTCTF_SHARED_USDT_NAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <lttctf/abi.h>

#define LTTCTF_USDT_PREFIX "usdt:"

bool lttctf_usdt_is_pattern(const char *pattern, size_t length);

/* The length of any pattern, without such a list. */
size_t lttctf_usdt_glob_length(const char *pattern, size_t length);

/* Sets a bit for each argument that is a string. Returns false if the list is malformed. */
bool lttctf_usdt_read_strings(const char *pattern, size_t length, uint32_t *strings);

/* A name such as query__start may be of one half of a span. */
struct lttctf_usdt_half {
	enum lttctf_role role; /* LTTCTF_ROLE_POINT if it cannot be */
	size_t stem_length; /* of "query", or else of the whole name */
	const char *other_suffix; /* "__done" */
};

struct lttctf_usdt_half lttctf_usdt_half_of(const char *name, size_t length);

#endif
