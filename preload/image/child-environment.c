#include "preload/image/child-environment.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "liblttctf/process/process.h"
#include "liblttctf/process/thread-list.h"
#include "liblttctf/shared/attach-entry.h"
#include "liblttctf/shared/lineage.h"
#include "liblttctf/shared/string-builder.h"
#include "liblttctf/shared/sys.h"
#include "preload/base/library-list.h"
#include "preload/base/safe-read.h"
#include "preload/image/user-change.h"

#define OWN_PREFIX "LTTCTF_"
#define MAX_VARIABLES 16

#define ANCESTORS_PREFIX LTTCTF_ANCESTORS_VARIABLE "="
#define ANCESTORS_SIZE (sizeof(ANCESTORS_PREFIX) + LTTCTF_MAX_SESSIONS * sizeof("2147483647"))

/* A larger copy is mapped instead. */
#define LARGEST_COPY_ON_STACK 4096

enum { PRELOAD, AUDIT, LIST_COUNT };
static const char *const list_prefixes[LIST_COUNT] = { "LD_PRELOAD=", "LD_AUDIT=" };

/* What children are given. It is never changed or freed, since other threads may be reading it. */
static const struct inheritance {
	char *variables[MAX_VARIABLES + 1]; /* NULL follows the last */
	size_t variable_count;
	/* Our libraries in each list, in the form that library-list.h calls `ours`. */
	const char *libraries[LIST_COUNT];
	size_t library_bytes;
	bool adds_missing;
	/* The runtime directory that the environment named before an attach, which ours replaces.
	 */
	const char *old_rundir;
	char text[];
} * _Atomic current;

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

static bool is_ancestors(const char *entry)
{
	return has_prefix(entry, ANCESTORS_PREFIX, strlen(ANCESTORS_PREFIX));
}

static bool is_own_variable(const char *entry)
{
	return has_prefix(entry, OWN_PREFIX, strlen(OWN_PREFIX)) && strchr(entry, '=') &&
	       !is_ancestors(entry) &&
	       !has_prefix(entry, LTTCTF_ATTACH_PREFIX, strlen(LTTCTF_ATTACH_PREFIX));
}

bool child_environment_follows(void)
{
	const char *no_follow = lttctf_setting(LTTCTF_NO_FOLLOW_VARIABLE);

	return !no_follow || !*no_follow || strcmp(no_follow, "0") == 0;
}

static struct inheritance *make_inheritance(char *const *settings)
{
	const char *old_rundir =
		lttctf_process.is_attached ?
			find_entry(lttctf_environment(), LTTCTF_RUNDIR_VARIABLE "=") :
			NULL;
	size_t size = old_rundir ? strlen(old_rundir) + 1 : 0;
	struct inheritance *own;
	size_t library_bytes = 0;
	char *store;

	for (int list = 0; list < LIST_COUNT; list++)
		library_bytes += strlen(list_in(settings, list)) + 2;
	for (char *const *entry = settings; *entry; entry++)
		size += is_own_variable(*entry) ? strlen(*entry) + 1 : 0;
	own = lttctf_map_private(sizeof(*own) + size + library_bytes);
	if (!own)
		return NULL;
	store = own->text;
	if (old_rundir) {
		own->old_rundir = store;
		store = stpcpy(store, old_rundir) + 1;
	}
	for (char *const *entry = settings; *entry; entry++) {
		if (is_own_variable(*entry) && own->variable_count < MAX_VARIABLES) {
			own->variables[own->variable_count++] = store;
			store = stpcpy(store, *entry) + 1;
		}
	}
	for (int list = 0; list < LIST_COUNT; list++) {
		own->libraries[list] = store;
		store = library_list_copy_ours(store, list_in(settings, list));
	}
	own->library_bytes = library_bytes;
	own->adds_missing = child_environment_follows();
	return own;
}

void child_environment_init(void)
{
	bool is_attached = lttctf_process.is_attached;
	bool is_wanted = is_attached ? child_environment_follows() : !!lttctf_setting("LD_PRELOAD");
	const struct inheritance *own =
		is_wanted ? make_inheritance(lttctf_settings_entries()) : NULL;

	/* Pairs with the load in child_environment_call(). */
	current = own && (is_attached || *own->libraries[PRELOAD]) ? own : NULL;
}

void child_environment_forget(void)
{
	current = NULL;
}

bool child_environment_has_shim(void)
{
	return current != NULL;
}

static enum lttctf_exec_state predict_state(const struct inheritance *own, char *const *environment)
{
	/* An attach gives no path if the process cannot see the shim's file. */
	if (!*own->libraries[PRELOAD] || !library_list_is_readable(own->libraries[PRELOAD]) ||
	    lttctf_sys(SYS_faccessat, AT_FDCWD, user_change_rundir(), W_OK) < 0)
		return LTTCTF_EXEC_NO_ACCESS;
	if (!own->adds_missing &&
	    !library_list_has_all(list_in(environment, PRELOAD), own->libraries[PRELOAD]))
		return LTTCTF_EXEC_NOT_FOLLOWED;
	return LTTCTF_EXEC_FOLLOWED;
}

struct copy {
	const struct inheritance *own;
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

	if (library_list_update(value, list_in(environment, list), copy->own->libraries[list],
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

/* /proc cannot tell the new program whom it descends from, if its parent has ended by then. */
static __attribute__((noinline)) void add_ancestors(struct copy *copy)
{
	struct lttctf_string_builder text = lttctf_string_start(copy->text, ANCESTORS_SIZE);
	int32_t pids[LTTCTF_MAX_SESSIONS];
	uint32_t sessions =
		lttctf_process.control ? lttctf_rules_ancestors(lttctf_process.control, pids) : 0;

	if (!sessions)
		return;
	lttctf_string_add(&text, ANCESTORS_PREFIX);
	for (; sessions; sessions &= sessions - 1) {
		lttctf_string_add_number(&text, (uint32_t)pids[__builtin_ctz(sessions)], 10);
		lttctf_string_add(&text, ",");
	}
	copy->entries[copy->count++] = copy->text;
	copy->text += ANCESTORS_SIZE;
	copy->differs = true;
}

static void fill_copy(struct copy *copy, char *const *environment, bool adds_missing)
{
	const char *old_rundir = copy->own->old_rundir;

	for (char *const *entry = environment; entry && *entry; entry++) {
		if (adds_missing && old_rundir && strcmp(*entry, old_rundir) == 0) {
			copy->entries[copy->count++] =
				find_entry(copy->own->variables, *entry) ?: *entry;
			copy->differs = true;
		} else if (is_ancestors(*entry)) {
			copy->differs = true;
		} else if (!is_list(*entry)) {
			copy->entries[copy->count++] = *entry;
		}
	}
	if (adds_missing)
		add_ancestors(copy);
	for (int list = 0; list < LIST_COUNT; list++)
		update_list(copy, environment, list, adds_missing);
	for (size_t i = 0; adds_missing && i < copy->own->variable_count; i++) {
		if (!find_entry(environment, copy->own->variables[i])) {
			copy->entries[copy->count++] = copy->own->variables[i];
			copy->differs = true;
		}
	}
	for (size_t i = 0; i < copy->count; i++) {
		char *entry = user_change_entry(copy->entries[i]);

		copy->differs |= entry != copy->entries[i];
		copy->entries[i] = entry;
	}
	copy->entries[copy->count] = NULL;
}

static long call_with_copy(const struct inheritance *own, char *const *environment,
			   exec_action *action, void *context, size_t entries, size_t size)
{
	enum lttctf_exec_state state = predict_state(own, environment);
	bool fits_stack = size <= LARGEST_COPY_ON_STACK;
	char *on_stack[fits_stack ? size / sizeof(char *) + 1 : 1];
	struct copy copy = { .own = own,
			     .entries = fits_stack ? on_stack : lttctf_map_private(size) };
	long result;

	if (copy.entries) {
		copy.text = (char *)(copy.entries + entries);
		fill_copy(&copy, environment, own->adds_missing && state == LTTCTF_EXEC_FOLLOWED);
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
	/* Pairs with the store in child_environment_init(). */
	const struct inheritance *own = current;
	size_t entries = own ? own->variable_count + LIST_COUNT + 2 : 0;
	size_t text_size = own ? own->library_bytes + ANCESTORS_SIZE : 0;

	if (!own || !safe_can_read_strings(environment))
		return action(environment, LTTCTF_EXEC_FOLLOWED, context);
	for (char *const *entry = environment; entry && *entry; entry++)
		entries++;
	for (int list = 0; list < LIST_COUNT; list++)
		text_size += strlen(list_prefixes[list]) + strlen(list_in(environment, list)) + 2;
	return call_with_copy(own, environment, action, context, entries,
			      entries * sizeof(char *) + text_size);
}
