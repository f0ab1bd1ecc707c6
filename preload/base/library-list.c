#include "preload/base/library-list.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "liblttctf/shared/sys.h"

#define SEPARATORS ": "
#define OWN_PREFIX "liblttctf-"

struct item {
	const char *path;
	size_t length;
};

static bool next_item(const char **list, struct item *item)
{
	item->path = *list + strspn(*list, SEPARATORS);
	item->length = strcspn(item->path, SEPARATORS);
	*list = item->path + item->length;
	return item->length > 0;
}

static struct item base_name(struct item item)
{
	const char *slash = memrchr(item.path, '/', item.length);

	return slash ? (struct item){ slash + 1, item.path + item.length - slash - 1 } : item;
}

static struct item item_of(const char *path)
{
	return (struct item){ path, strlen(path) };
}

static bool are_equal(struct item left, struct item right)
{
	return left.length == right.length && memcmp(left.path, right.path, left.length) == 0;
}

char *library_list_copy_ours(char *ours, const char *list)
{
	struct item item;

	while (next_item(&list, &item)) {
		if (strncmp(base_name(item).path, OWN_PREFIX, strlen(OWN_PREFIX)) == 0) {
			ours = mempcpy(ours, item.path, item.length);
			*ours++ = '\0';
		}
	}
	*ours++ = '\0';
	return ours;
}

static bool list_has(const char *list, const char *path)
{
	struct item item;

	while (next_item(&list, &item)) {
		if (are_equal(base_name(item), base_name(item_of(path))))
			return true;
	}
	return false;
}

/* Checks as the real user, since any capabilities that we kept are lost in the exec. */
static bool is_readable(const char *path)
{
	return !strchr(path, '/') || lttctf_sys(SYS_faccessat, AT_FDCWD, path, R_OK) == 0;
}

bool library_list_has_all(const char *list, const char *ours)
{
	while (*ours && list_has(list, ours))
		ours += strlen(ours) + 1;
	return !*ours;
}

bool library_list_is_readable(const char *ours)
{
	while (*ours && is_readable(ours))
		ours += strlen(ours) + 1;
	return !*ours;
}

static bool is_unreadable_one_of(struct item item, const char *ours)
{
	while (*ours && !are_equal(item, item_of(ours)))
		ours += strlen(ours) + 1;
	return *ours && !is_readable(ours);
}

static char *append(char *out, const char *start, struct item item)
{
	if (out > start)
		*out++ = ':';
	return mempcpy(out, item.path, item.length);
}

bool library_list_update(char *out, const char *list, const char *ours, bool adds_missing)
{
	const char *start = out;
	bool changed = false;
	struct item item;

	for (const char *path = ours; adds_missing && *path; path += strlen(path) + 1) {
		if (!list_has(list, path) && is_readable(path)) {
			out = append(out, start, item_of(path));
			changed = true;
		}
	}
	while (next_item(&list, &item)) {
		if (is_unreadable_one_of(item, ours))
			changed = true;
		else
			out = append(out, start, item);
	}
	*out = '\0';
	return changed;
}
