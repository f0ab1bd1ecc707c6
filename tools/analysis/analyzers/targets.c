#include "tools/analysis/analyzers/targets.h"

#include <fcntl.h>
#include <unistd.h>

#include "tools/analysis/analyzers/rare-field.h"

#define MAX_DOT_DOTS 8
#define MAX_KEPT_APART 32768
#define MAX_LIVE_TARGETS 20000

static const char *intern(struct targets *targets, const char *text)
{
	return text ? analysis_intern(targets->analysis, text) : NULL;
}

/* A live analysis may run for months, beside a program that makes up ever new names. */
static const char *intern_name(struct targets *targets, const char *name)
{
	const struct analysis *analysis = targets->analysis;
	bool is_too_many = name && analysis->is_live && targets->all.count >= MAX_LIVE_TARGETS &&
			   !dictionary_find(&analysis->texts, name, strlen(name));

	return intern(targets, is_too_many ? OTHER_NAME : name);
}

struct target *target_named(struct targets *targets, struct target_name name)
{
	struct target_name id = { intern_name(targets, name.name), intern(targets, name.protocol),
				  intern_name(targets, name.local) };
	struct target *target = dictionary_get(&targets->all, &id, sizeof(id), sizeof(*target));

	target->id = id;
	return target;
}

struct target *target_of_number(struct targets *targets, int64_t fd, bool is_socket)
{
	static const char *const standard[] = { "(stdin)", "(stdout)", "(stderr)" };
	struct target_name name = { .protocol = is_socket ? "socket" : NULL };
	char text[40];

	snprintf(text, sizeof(text), "(descriptor %d)", (int)fd);
	name.name = (uint64_t)fd < ARRAY_SIZE(standard) ? standard[fd] : text;
	return target_named(targets, name);
}

/* Only a number's first use can come before its description, so only that is kept apart. */
static struct target *unseen_target(struct targets *targets, const struct event *event, int64_t fd)
{
	struct target *shared =
		target_of_number(targets, fd, strcmp(event->class->group, "@net") == 0);
	struct target *own;

	if (targets->kept_apart == MAX_KEPT_APART || event_class_is_one_of(event->class, "close"))
		return shared;
	own = DICTIONARY_GET(&targets->all, struct target, KEY(event->process), fd);
	if (own->same_as)
		return shared;
	targets->kept_apart++;
	own->id = shared->id;
	own->same_as = shared;
	return own;
}

struct description *target_description(struct targets *targets, const struct event *event,
				       int64_t fd)
{
	struct descriptors *table = descriptors_of(event);
	struct fd_slot slot = fd_table_find(&table->open, (uint32_t)fd);
	struct description *description = slot.child;

	if (!description) {
		/* The parent had these three too, though it may never have used them. */
		targets->assumed += table->assumed_before && (uint64_t)fd <= STDERR_FILENO;
		return descriptors_open(table, fd, unseen_target(targets, event, fd), OPENED_UNSEEN,
					false);
	}
	if (descriptors_source(table, slot) == FROM_ASSUMPTION) {
		targets->assumed++;
		fd_table_set(&table->open, (uint32_t)fd, description, slot.closed_by);
	}
	return description;
}

/* Returns false if the name has no last component that a `..` could take away. */
static bool remove_last_component(struct buffer *name)
{
	const char *slash = memrchr(name->data, '/', name->size);
	size_t length = slash ? (size_t)(name->data + name->size - slash) : 0;

	if (!slash || (length == strlen("/..") && memcmp(slash, "/..", length) == 0))
		return false;
	name->size -= slash == name->data ? length - 1 : length;
	return true;
}

static void add_components(struct buffer *out, const char *path, bool resolves_dot_dot)
{
	for (size_t length; *path; path += length + (path[length] == '/')) {
		length = strcspn(path, "/");
		if (!length || (length == 1 && *path == '.'))
			continue;
		if (resolves_dot_dot && length == 2 && memcmp(path, "..", 2) == 0 &&
		    remove_last_component(out))
			continue;
		if (out->size && out->data[out->size - 1] != '/')
			buffer_add_byte(out, '/');
		buffer_add(out, path, length);
	}
}

static size_t count_dot_dots(const char *path)
{
	size_t count = 0;

	for (; (path = strstr(path, "/..")); path++)
		count += !path[3] || path[3] == '/';
	return count;
}

/*
 * `..` stays, since what it means depends on symbolic links. But a program that walks a tree by
 * going down and up again would get ever longer names, so past a limit those are shortened.
 */
static void add_directory(struct buffer *out, const char *directory)
{
	size_t first = strcspn(directory, "/");

	if (count_dot_dots(directory) <= MAX_DOT_DOTS) {
		buffer_add_text(out, directory);
		return;
	}
	buffer_add(out, directory, first ? first : 1);
	add_components(out, directory + first, true);
}

static const char *directory_for(struct targets *targets, const struct event *event, int64_t fd)
{
	const char *name = fd == AT_FDCWD ? descriptors_of(event)->directory :
					    target_description(targets, event, fd)->target->id.name;

	return name && *name ? name : ".";
}

static struct target *target_at(struct targets *targets, const struct event *event,
				int64_t directory, const char *path, const char *more)
{
	struct buffer *full = &targets->scratch;

	/* With AT_EMPTY_PATH, the call is on the descriptor itself. */
	if (!*path && directory != AT_FDCWD)
		return target_description(targets, event, directory)->target;
	full->size = 0;
	if (event_class_is_one_of(event->class, "shm_open"))
		buffer_add_text(full, "/dev/shm");
	else
		add_directory(full, *path == '/' ? "/" : directory_for(targets, event, directory));
	add_components(full, path, false);
	add_components(full, more, false);
	buffer_add_byte(full, '\0');
	return target_named(targets, (struct target_name){ .name = full->data });
}

struct target *target_of_path(struct targets *targets, const struct event *event, const char *more)
{
	bool has_directory = event_value(event, FIELD_DIRECTORY_FD);

	return target_at(targets, event,
			 has_directory ? event_number(event, FIELD_DIRECTORY_FD) : AT_FDCWD,
			 event_text(event, FIELD_PATH) ?: "", more);
}

void target_add_time(struct target *target, const struct event *event)
{
	if (!target->sums.calls++)
		target->first_stack = event_stack(event);
	target->sums.ns += call_time(event);
	target->sums.unfinished += event_is_unfinished(event);
}

static void add_failures(struct targets *targets, struct failure more)
{
	struct failure *failure =
		DICTIONARY_GET(&targets->failures, struct failure, KEY(more.target),
			       KEY(more.new_path), KEY(more.call), more.error);

	if (failure->count)
		failure->count += more.count;
	else
		*failure = more;
}

void target_add_failure(struct targets *targets, struct target *target, const struct event *event,
			const char *call)
{
	const char *new_path = rare_text(event, "newpath");

	if (new_path)
		new_path = target_at(targets, event, rare_number(event, "newdirfd", AT_FDCWD),
				     new_path, "")
				   ->id.name;
	target->sums.failures++;
	add_failures(targets, (struct failure){ target, new_path, intern(targets, call),
						timeouts_failure(&targets->timeouts, event), 1,
						event_stack(event) });
}

bool target_add_call(struct targets *targets, struct target *target, const struct event *event)
{
	if (!event->is_counted)
		return false;
	target_add_time(target, event);
	if (timeouts_failure(&targets->timeouts, event))
		target_add_failure(targets, target, event, event->label->call);
	return true;
}

void target_sums_add(struct target_sums *to, const struct target_sums *sums)
{
	for (size_t i = 0; i < sizeof(*sums) / sizeof(uint64_t); i++)
		((uint64_t *)to)[i] += ((const uint64_t *)sums)[i];
}

void targets_merge(struct targets *targets, bool has_every_close)
{
	FOR_EACH_VALUE(struct target, target, &targets->all) {
		if (!target->same_as)
			continue;
		if (has_every_close && target->same_unless_closed)
			target->same_as = target->same_unless_closed;
		if (!target->same_as->sums.calls)
			target->same_as->first_stack = target->first_stack;
		target_sums_add(&target->same_as->sums, &target->sums);
		target->sums = (struct target_sums){ 0 };
	}
	FOR_EACH_VALUE(struct failure, failure, &targets->failures) {
		struct failure moved = *failure;

		moved.target = failure->target->same_as;
		if (!moved.target)
			continue;
		failure->count = 0;
		add_failures(targets, moved);
	}
}
