#include "tools/common/constants.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

#include "liblttctf/shared/glob.h"
#include "tools/common/constant-tables.h"

/* The kernel's own codes, which no header has. A program never sees them, but a tracer does. */
#define FIRST_RESTART 512
static const char *const restarts[] = { "ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND", NULL,
					"ERESTART_RESTARTBLOCK" };

static bool matches_any(const char *globs, const char *name, size_t length)
{
	for (size_t size; (size = strcspn(globs, " ")); globs += size + (globs[size] == ' ')) {
		if (lttctf_glob_match(globs, size, name, length))
			return true;
	}
	return false;
}

/* The names of a structure's argument are for a field that is called otherwise. */
static const char *first_field_of(const struct lttctf_syscall_argument *argument)
{
	if (argument->kind == LTTCTF_ARG_OPEN_HOW || argument->kind == LTTCTF_ARG_CLONE_ARGS)
		return "flags";
	return argument->kind == LTTCTF_ARG_EPOLL_EVENT ? "events" : argument->name;
}

static struct constants for_system_call(const struct lttctf_syscall *call, const char *field)
{
	struct constants found = { 0 };

	if (matches_any("st_mode stx_mode", field, strlen(field)))
		found.table = constant_file_types;
	for (size_t i = 0; i < LTTCTF_SYSCALL_ARGUMENTS; i++) {
		const struct lttctf_syscall_argument *argument = &call->arguments[i];

		if (strcmp(first_field_of(argument), field) != 0)
			continue;
		found.table = constant_sets[argument->names];
		for (const struct constant_choice *at = constant_choices; at->argument; at++)
			found.choice =
				at->argument == argument->names ? at->argument : found.choice;
	}
	return found;
}

struct constants constants_for(const char *event, size_t length, const struct lttctf_syscall *call,
			       const char *field)
{
	size_t prefix = strcspn(event, ":") + 1;
	struct constants found = call ? for_system_call(call, field) : (struct constants){ 0 };

	if (!call && !matches_any("libc:* lttctf:file lttctf:socket", event, length))
		return found;
	for (const struct constant_row *row = constant_rows; !found.table && row->calls; row++) {
		if (matches_any(row->field, field, strlen(field)) &&
		    matches_any(row->calls, event + prefix, length - prefix))
			found.table = row->constants ?: constant_sets[row->set];
	}
	return found;
}

static bool find_in(const struct constant *table, const char *name, int64_t *value)
{
	for (; table && table->name; table++) {
		*value = table->value;
		if (strcmp(table->name, name) == 0)
			return true;
	}
	return false;
}

bool constants_find(const char *name, int64_t *value)
{
	for (*value = 1; *value <= EHWPOISON; ++*value) {
		if (strcmp(strerrorname_np((int)*value) ?: "", name) == 0)
			return true;
	}
	for (size_t i = 0; i < LTTCTF_NAMES_COUNT; i++) {
		if (find_in(constant_sets[i], name, value))
			return true;
	}
	for (const struct constant_row *row = constant_rows; row->calls; row++) {
		if (find_in(row->constants, name, value))
			return true;
	}
	for (const struct constant_choice *at = constant_choices; at->argument; at++) {
		if (find_in(at->constants, name, value))
			return true;
	}
	return find_in(constant_file_types, name, value);
}

const struct constant *constants_choose(struct constants constants, int64_t before)
{
	for (const struct constant_choice *at = constant_choices; at->argument; at++) {
		if (at->argument == constants.choice && at->before == before)
			return at->constants ?: constant_sets[at->set];
	}
	return NULL;
}

bool constants_add(struct buffer *out, const struct constant *table, uint64_t value)
{
	uint64_t named = 0;

	for (const struct constant *at = table; at && at->name; at++) {
		if ((value ^ (uint64_t)at->value) & at->mask || at->mask & named)
			continue;
		if (named)
			buffer_add_byte(out, '|');
		buffer_add_text(out, at->name);
		named |= at->mask;
	}
	if (named && value & ~named) {
		char rest[32];

		buffer_add(out, rest,
			   snprintf(rest, sizeof(rest),
				    table == constant_file_types ? "|%#jo" : "|%#jx",
				    (uintmax_t)(value & ~named)));
	}
	return named;
}

bool constants_is_restart(int64_t error)
{
	return error >= FIRST_RESTART && error - FIRST_RESTART < (int64_t)ARRAY_SIZE(restarts) &&
	       restarts[error - FIRST_RESTART];
}

void constants_add_errno(struct buffer *out, int64_t error)
{
	const char *name = error > 0 && error <= INT_MAX ? strerrorname_np((int)error) : NULL;

	if (constants_is_restart(error)) {
		buffer_add_text(out, restarts[error - FIRST_RESTART]);
		buffer_add_text(out, " (Interrupted, and may be restarted)");
		return;
	}
	if (!name) {
		char text[32];

		buffer_add(out, text, snprintf(text, sizeof(text), "errno %jd", (intmax_t)error));
		return;
	}
	buffer_add_text(out, name);
	buffer_add_text(out, " (");
	buffer_add_text(out, strerrordesc_np((int)error));
	buffer_add_byte(out, ')');
}
