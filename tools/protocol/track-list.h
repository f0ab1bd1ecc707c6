/* The processes that a session traces: all, unless the last entry that matches says otherwise. */
#ifndef LTTCTF_PROTOCOL_TRACK_LIST_H
#define LTTCTF_PROTOCOL_TRACK_LIST_H

#include "tools/common/pairs.h"

#define MAX_TRACK_ENTRIES 1024

struct track_entry {
	bool is_tracked;
	bool has_descendants; /* which only the processes themselves can tell */
	int32_t pid; /* 0 where the glob over program names applies */
	char *glob;
};

struct track_list {
	struct track_entry *items;
	size_t count;
	size_t capacity;
};

/* These are track-pid, track-name, untrack-pid and untrack-name, and `track-family` for -p. */
bool is_track_setting(const char *name);

/* Returns NULL, or a message for the caller to free. */
char *track_list_set(struct track_list *list, const char *name, const char *value);

bool track_list_includes(const struct track_list *list, int32_t pid, const char *program);
bool track_entry_matches(const struct track_entry *entry, int32_t pid, const char *program);

/* Adds the settings that would make a list which includes the same processes. */
void track_list_describe(const struct track_list *list, struct pairs *out);
void track_list_free(struct track_list *list);

#endif
