#include "tools/protocol/track-list.h"

#include "liblttctf/shared/glob.h"
#include "tools/common/pattern.h"
#include "tools/common/units.h"

static const char *const names[] = { "untrack-name", "untrack-pid", "track-name", "track-pid",
				     "track-family" };

static const char *name_of(const struct track_entry *entry)
{
	return names[2 * entry->is_tracked + (entry->pid != 0) + entry->has_descendants];
}

bool is_track_setting(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (strcmp(name, names[i]) == 0)
			return true;
	}
	return false;
}

static bool is_everything(const struct track_entry *entry)
{
	return strcmp(entry->glob, "*") == 0;
}

static void append(struct track_list *list, struct track_entry entry)
{
	size_t kept = 0;

	for (size_t i = 0; i < list->count; i++) {
		struct track_entry old = list->items[i];

		if (is_everything(&entry) ||
		    (old.pid == entry.pid && strcmp(old.glob, entry.glob) == 0))
			free(old.glob);
		else
			list->items[kept++] = old;
	}
	list->count = kept;
	if (entry.is_tracked && is_everything(&entry))
		return;
	entry.glob = xstrdup(entry.glob);
	list->items = xgrow(list->items, &list->capacity, kept + 1, sizeof(entry));
	list->items[list->count++] = entry;
}

char *track_list_set(struct track_list *list, const char *name, const char *value)
{
	struct track_entry entry = { .is_tracked = name[0] == 't',
				     .has_descendants = strstr(name, "-family"),
				     .glob = (char *)value };
	uint64_t pid;

	if (!strstr(name, "-name")) {
		if (!parse_count(value, INT32_MAX, &pid) || !pid)
			return xformat(
				"--pid cannot be \"%s\"; give a number that `lttctf list` shows",
				value);
		entry.pid = (int32_t)pid;
		entry.glob = "";
	} else if (!*value || strlen(value) > MAX_PATTERN_LENGTH) {
		return xformat("--name takes a program's name or a glob, of 1 to %d bytes",
			       MAX_PATTERN_LENGTH);
	}
	if (list->count >= MAX_TRACK_ENTRIES && !is_everything(&entry))
		return xformat("a session can track %d pids and names; `lttctf track --all` starts "
			       "afresh",
			       MAX_TRACK_ENTRIES);
	/* Tracking the first process stops the tracing of all others. */
	if (entry.is_tracked && !list->count)
		append(list, (struct track_entry){ .glob = "*" });
	append(list, entry);
	return NULL;
}

bool track_entry_matches(const struct track_entry *entry, int32_t pid, const char *program)
{
	if (entry->pid)
		return entry->pid == pid;
	return lttctf_glob_match(entry->glob, strlen(entry->glob), program, strlen(program));
}

bool track_list_includes(const struct track_list *list, int32_t pid, const char *program)
{
	bool is_tracked = true;

	for (size_t i = 0; i < list->count; i++) {
		if (track_entry_matches(&list->items[i], pid, program))
			is_tracked = list->items[i].is_tracked;
	}
	return is_tracked;
}

void track_list_describe(const struct track_list *list, struct pairs *out)
{
	size_t first = 0;

	/* These only undid an `untrack`. At the start of a list they would exclude all others. */
	while (first < list->count && list->items[first].is_tracked)
		first++;
	for (size_t i = first; i < list->count; i++) {
		const struct track_entry *entry = &list->items[i];

		if (i == 0 && is_everything(entry) && list->count > 1 && entry[1].is_tracked)
			continue;
		if (entry->pid)
			pairs_add_number(out, name_of(entry), entry->pid);
		else
			pairs_add(out, name_of(entry), entry->glob);
	}
}

void track_list_free(struct track_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i].glob);
	free(list->items);
	*list = (struct track_list){ 0 };
}
