#include "tools/common/pattern.h"

#include <string.h>
#include <strings.h>

#include "liblttctf/shared/syscalls/table.h"
#include "liblttctf/shared/usdt-name.h"
#include "tools/common/alloc.h"

#define SPACES " \t\r\n"
#define URI_SCHEME "lttctf:"

static const char *const group_uris[] = {
	[LTTCTF_GROUP_MEMORY] = URI_SCHEME "@memory",
	[LTTCTF_GROUP_FILES] = URI_SCHEME "@files",
	[LTTCTF_GROUP_NET] = URI_SCHEME "@net",
	[LTTCTF_GROUP_LOCKS] = URI_SCHEME "@locks",
	[LTTCTF_GROUP_PROCESS] = URI_SCHEME "@process",
	[LTTCTF_GROUP_WAIT] = URI_SCHEME "@wait",
	[LTTCTF_GROUP_FUNCTIONS] = URI_SCHEME "@functions",
	[LTTCTF_GROUP_CPU] = URI_SCHEME "@cpu",
	[LTTCTF_GROUP_SCHED] = URI_SCHEME "@sched",
	[LTTCTF_GROUP_SYSCALLS] = URI_SCHEME "@syscalls",
	[LTTCTF_GROUP_RESIDENT] = URI_SCHEME "@resident",
};

const char *pattern_group_uri(unsigned int group)
{
	return group < ARRAY_SIZE(group_uris) ? group_uris[group] : NULL;
}

const char *pattern_group_name(unsigned int group)
{
	return pattern_group_uri(group) ? group_uris[group] + strlen(URI_SCHEME) : NULL;
}

bool pattern_reaches_outside(const struct pattern *pattern)
{
	if (pattern->group != LTTCTF_GROUP_NONE)
		return lttctf_group_is_outside(pattern->group);
	return strncmp(pattern->text, "cpu:", strlen("cpu:")) == 0 ||
	       strncmp(pattern->text, "sched:", strlen("sched:")) == 0 ||
	       strncmp(pattern->text, "resident:", strlen("resident:")) == 0;
}

bool pattern_reaches_syscalls(const struct pattern *pattern)
{
	return pattern->group == LTTCTF_GROUP_SYSCALLS ||
	       strncmp(pattern->text, LTTCTF_SYSCALL_PROVIDER, strlen(LTTCTF_SYSCALL_PROVIDER)) ==
		       0;
}

bool pattern_reaches_usdt(const struct pattern *pattern)
{
	return lttctf_usdt_is_pattern(pattern->text, strlen(pattern->text));
}

static char *find_group(const char *name, enum lttctf_group *group)
{
	char known[256] = "";
	size_t used = 0;

	for (*group = LTTCTF_GROUP_NONE + 1; *group < ARRAY_SIZE(group_uris); ++*group) {
		if (strcasecmp(name, pattern_group_name(*group)) == 0)
			return NULL;
		used += snprintf(known + used, sizeof(known) - used, " %s",
				 pattern_group_name(*group));
	}
	return xformat("there is no group \"%s\"; the groups are%s", name, known);
}

char *pattern_trim(char *text)
{
	size_t length;

	text += strspn(text, SPACES);
	length = strlen(text);
	while (length && strchr(SPACES, text[length - 1]))
		text[--length] = '\0';
	return text;
}

static char *add_one(struct pattern_list *list, char *text, const char *whole)
{
	struct pattern pattern = { .excludes = text[0] == '!' };
	char *error = NULL;

	text = pattern_trim(text + pattern.excludes);
	if (!*text)
		return xformat("\"%s\" has an empty pattern; give a name such as app:request, "
			       "a glob such as 'app:*', or a group such as @memory",
			       whole);
	if (strlen(text) > MAX_PATTERN_LENGTH)
		return xformat("the pattern \"%.40s...\" is too long; the limit is %d bytes", text,
			       MAX_PATTERN_LENGTH);
	if (!lttctf_usdt_read_strings(text, strlen(text), &(uint32_t){ 0 }))
		return xformat(
			"\"%s\" must end with a list that has `string` or `_` for each argument, "
			"as in 'usdt:python:line(string, string, _)'",
			text);
	if (text[0] == '@')
		error = find_group(text, &pattern.group);
	if (error)
		return error;
	pattern.text = xstrdup(text);
	list->items = xgrow(list->items, &list->capacity, list->count + 1, sizeof(pattern));
	list->items[list->count++] = pattern;
	return NULL;
}

/* The list at the end of a usdt: pattern has commas of its own. */
static char *take_pattern(char **rest)
{
	char *text = *rest + strspn(*rest, SPACES "!");
	size_t length = strcspn(text, ",");
	size_t glob_length = lttctf_usdt_glob_length(text, length);
	char *start = *rest;

	*rest = glob_length < length ? strchrnul(text + glob_length, ')') : text;
	strsep(rest, ",");
	return start;
}

char *pattern_list_add(struct pattern_list *list, const char *patterns)
{
	char *copy = xstrdup(patterns);
	char *error = NULL;

	for (char *rest = copy; rest && !error;)
		error = add_one(list, pattern_trim(take_pattern(&rest)), patterns);
	free(copy);
	return error;
}

void pattern_list_free(struct pattern_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i].text);
	free(list->items);
	*list = (struct pattern_list){ 0 };
}
