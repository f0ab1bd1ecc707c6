/* Patterns that choose events: globs and @groups, joined by commas, each perhaps after a `!`. */
#ifndef LTTCTF_COMMON_PATTERN_H
#define LTTCTF_COMMON_PATTERN_H

#include <stdbool.h>
#include <stddef.h>

#include "liblttctf/shared/layout.h"

#define MAX_PATTERN_LENGTH 1024

struct pattern {
	char *text; /* as typed, without the `!` */
	bool excludes;
	bool is_implied; /* by another option, so it is no mistake if nothing matches */
	enum lttctf_group group;
};

struct pattern_list {
	struct pattern *items;
	size_t count;
	size_t capacity;
};

/* Appends each of the patterns. Returns NULL, or a message for the caller to free. */
char *pattern_list_add(struct pattern_list *list, const char *patterns);

void pattern_list_free(struct pattern_list *list);

/* How metadata says that an event is in this group. NULL for none, or one that is unknown. */
const char *pattern_group_uri(unsigned int group);

/* The same as it is typed, such as "@files". */
const char *pattern_group_name(unsigned int group);

/* Whether it can choose events of lttctf-probe to be recorded, as `*` cannot. */
bool pattern_reaches_outside(const struct pattern *pattern);

/* The same for system calls, which the shim or lttctf-probe may record. */
bool pattern_reaches_syscalls(const struct pattern *pattern);

/* Takes the spaces off both ends, in place. */
char *pattern_trim(char *text);

/* Whether it can choose USDT probes, as `*` cannot. */
bool pattern_reaches_usdt(const struct pattern *pattern);

static inline const char *pattern_glob(const struct pattern *pattern)
{
	return pattern->group == LTTCTF_GROUP_NONE ? pattern->text : "*";
}

#endif
