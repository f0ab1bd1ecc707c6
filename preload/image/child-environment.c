#include "preload/image/child-environment.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "liblttctf/process/process.h"
#include "liblttctf/process/thread-list.h"
#include "liblttctf/shared/sys.h"
#include "preload/base/library-list.h"
#include "preload/base/safe-read.h"

#define OWN_PREFIX "LTTCTF_"
#define MAX_VARIABLES 16

/* A larger copy is mapped instead. */
#define LARGEST_COPY_ON_STACK 4096

enum { PRELOAD, AUDIT, LIST_COUNT };
static const char *const list_prefixes[LIST_COUNT] = { "LD_PRELOAD=", "LD_AUDIT=" };

static struct {
	char *variables[MAX_VARIABLES];
	size_t variable_count;
	/* Our libraries in each list, in the form that library-list.h calls `ours`. */
	const char *libraries[LIST_COUNT];
	size_t library_bytes;
	bool adds_missing;
} initial;

/* The mapped copy that an action is using. After a vfork() child's exec, the parent frees it. */
static LTTCTF_THREAD_LOCAL struct mapping {
	void *start;
	size_t size;
} in_use;

static bool has_prefix(const char *text, const char *prefix, size_t length)
{
	return strncmp(text, prefix, length) == 0;
}

/* If a variable is there several times, the loader uses the last. */
static char *find_entry(char *const *environment, const char *entry)
{
	size_t length = strcspn(entry, "=") + 1;
	char *found = NULL;

	for (; environment && *environment; environment++) {
		if (has_prefix(*environment, entry, length))
			found = *environment;
	}
	return found;
}

static const char *list_in(char *const *environment, int list)
{
	const char *entry = find_entry(environment, list_prefixes[list]);

	return entry ? entry + strlen(list_prefixes[list]) : "";
}

static bool is_own_variable(const char *entry)
{
	return has_prefix(entry, OWN_PREFIX, strlen(OWN_PREFIX)) && strchr(entry, '=');
}

void child_environment_init(void)
{
	char *const *environment = lttctf_getenv("LD_PRELOAD") ? lttctf_environment() : NULL;
	const char *no_follow = lttctf_getenv(LTTCTF_NO_FOLLOW_VARIABLE);
	size_t size = 0;
	char *store;

	for (int list = 0; list < LIST_COUNT; list++)
		initial.library_bytes += strlen(list_in(environment, list)) + 2;
	for (char *const *entry = environment; entry && *entry; entry++)
		size += is_own_variable(*entry) ? strlen(*entry) + 1 : 0;
	store = environment ? lttctf_map_private(size + initial.library_bytes) : NULL;
	if (!store)
		return;
	for (char *const *entry = environment; *entry; entry++) {
		if (is_own_variable(*entry) && initial.variable_count < MAX_VARIABLES) {
			initial.variables[initial.variable_count++] = store;
			store = stpcpy(store, *entry) + 1;
		}
	}
	for (int list = 0; list < LIST_COUNT; list++) {
		initial.libraries[list] = store;
		store = library_list_copy_ours(store, list_in(environment, list));
	}
	initial.adds_missing = !no_follow || !*no_follow || strcmp(no_follow, "0") == 0;
}

bool child_environment_has_shim(void)
{
	return initial.libraries[PRELOAD] && *initial.libraries[PRELOAD];
}

static enum lttctf_exec_state predict_state(char *const *environment)
{
	if (!library_list_is_readable(initial.libraries[PRELOAD]) ||
	    lttctf_sys(SYS_faccessat, AT_FDCWD, lttctf_process.settings.rundir, W_OK) < 0)
		return LTTCTF_EXEC_NO_ACCESS;
	if (!initial.adds_missing &&
	    !library_list_has_all(list_in(environment, PRELOAD), initial.libraries[PRELOAD]))
		return LTTCTF_EXEC_NOT_FOLLOWED;
	return LTTCTF_EXEC_FOLLOWED;
}

struct copy {
	char **entries;
	size_t count;
	char *text;
	bool differs;
};

static void update_list(struct copy *copy, char *const *environment, int list, bool adds_missing)
{
	char *old = find_entry(environment, list_prefixes[list]);
	char *entry = copy->text;
	char *value = stpcpy(entry, list_prefixes[list]);

	if (library_list_update(value, list_in(environment, list), initial.libraries[list],
				adds_missing)) {
		copy->text = value + strlen(value) + 1;
		copy->differs = true;
		if (*value)
			copy->entries[copy->count++] = entry;
	} else if (old) {
		copy->entries[copy->count++] = old;
	}
}

static bool is_list(const char *entry)
{
	return has_prefix(entry, list_prefixes[PRELOAD], strlen(list_prefixes[PRELOAD])) ||
	       has_prefix(entry, list_prefixes[AUDIT], strlen(list_prefixes[AUDIT]));
}

static void fill_copy(struct copy *copy, char *const *environment, bool adds_missing)
{
	for (char *const *entry = environment; entry && *entry; entry++) {
		if (!is_list(*entry))
			copy->entries[copy->count++] = *entry;
	}
	for (int list = 0; list < LIST_COUNT; list++)
		update_list(copy, environment, list, adds_missing);
	for (size_t i = 0; adds_missing && i < initial.variable_count; i++) {
		if (!find_entry(environment, initial.variables[i])) {
			copy->entries[copy->count++] = initial.variables[i];
			copy->differs = true;
		}
	}
	copy->entries[copy->count] = NULL;
}

static long call_with_copy(char *const *environment, exec_action *action, void *context,
			   size_t entries, size_t size)
{
	enum lttctf_exec_state state = predict_state(environment);
	bool fits_stack = size <= LARGEST_COPY_ON_STACK;
	char *on_stack[fits_stack ? size / sizeof(char *) + 1 : 1];
	struct copy copy = { .entries = fits_stack ? on_stack : lttctf_map_private(size) };
	long result;

	if (copy.entries) {
		copy.text = (char *)(copy.entries + entries);
		fill_copy(&copy, environment,
			  initial.adds_missing && state == LTTCTF_EXEC_FOLLOWED);
	}
	/* A child of clone() may leak the mapping in its parent, so keep it only if it is used. */
	if (!fits_stack && !copy.differs)
		lttctf_unmap(copy.entries, size, false);
	else if (!fits_stack)
		in_use = (struct mapping){ copy.entries, size };
	result = action(copy.differs ? copy.entries : environment, state, context);
	if (!fits_stack && copy.differs) {
		in_use.start = NULL;
		lttctf_unmap(copy.entries, size, false);
	}
	return result;
}

void child_environment_before_vfork(void)
{
	in_use.start = NULL;
}

void child_environment_after_vfork(void)
{
	lttctf_unmap(in_use.start, in_use.size, false);
	in_use.start = NULL;
}

long child_environment_call(char *const *environment, exec_action *action, void *context)
{
	size_t entries = initial.variable_count + LIST_COUNT + 1;
	size_t text_size = initial.library_bytes;

	if (!child_environment_has_shim() || !safe_can_read_strings(environment))
		return action(environment, LTTCTF_EXEC_FOLLOWED, context);
	for (char *const *entry = environment; entry && *entry; entry++)
		entries++;
	for (int list = 0; list < LIST_COUNT; list++)
		text_size += strlen(list_prefixes[list]) + strlen(list_in(environment, list)) + 2;
	return call_with_copy(environment, action, context, entries,
			      entries * sizeof(char *) + text_size);
}
