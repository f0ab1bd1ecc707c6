#include "tools/analysis/analyzers/targets.h"

#include <fcntl.h>

#define MAX_DOT_DOTS 8

static const char *intern(struct targets *targets, const char *text)
{
	return text ? analysis_intern(targets->analysis, text) : NULL;
}

struct target *target_named(struct targets *targets, struct target_name name)
{
	struct target_name id = { intern(targets, name.name), intern(targets, name.protocol),
				  intern(targets, name.local) };
	struct target *target = dictionary_get(&targets->all, &id, sizeof(id), sizeof(*target));

	target->id = id;
	return target;
}

struct description *target_description(struct targets *targets, const struct event *event,
				       int64_t fd)
{
	static const char *const standard[] = { "(stdin)", "(stdout)", "(stderr)" };
	struct descriptors *table = descriptors_of(event);
	struct description *description = descriptors_find(table, fd);
	struct target_name name = { 0 };
	char text[40];

	if (description)
		return description;
	snprintf(text, sizeof(text), "(descriptor %d)", (int)fd);
	name.name = (uint64_t)fd < ARRAY_SIZE(standard) ? standard[fd] : text;
	name.protocol = strcmp(event->class->group, "@net") == 0 ? "socket" : NULL;
	return descriptors_open(table, fd, target_named(targets, name), false);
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

static const char *directory_for(struct targets *targets, const struct event *event)
{
	int64_t fd = event_number(event, FIELD_DIRECTORY_FD);
	const char *name = descriptors_of(event)->directory;

	if (event_value(event, FIELD_DIRECTORY_FD) && fd != AT_FDCWD)
		name = target_description(targets, event, fd)->target->id.name;
	return name && *name ? name : ".";
}

struct target *target_of_path(struct targets *targets, const struct event *event)
{
	const char *path = event_text(event, FIELD_PATH);
	struct buffer *full = &targets->scratch;

	path = path ? path : "";
	full->size = 0;
	if (event_class_is_one_of(event->class, "shm_open"))
		buffer_add_text(full, "/dev/shm");
	else
		add_directory(full, *path == '/' ? "/" : directory_for(targets, event));
	add_components(full, path, false);
	buffer_add_byte(full, '\0');
	return target_named(targets, (struct target_name){ .name = full->data });
}

bool target_add_call(struct targets *targets, struct target *target, const struct event *event)
{
	int error = event_failure(event);
	struct failure *failure;

	if (!event->is_counted)
		return false;
	if (!target->calls++)
		target->first_stack = event_stack(event);
	/* fclose() has a write inside it, which is charged by itself. */
	if (event->span)
		target->ns += span_self_time(event->span, event->time);
	if (!error)
		return true;
	target->failures++;
	failure = DICTIONARY_GET(&targets->failures, struct failure, KEY(target), KEY(event->label),
				 error);
	if (!failure->count)
		*failure = (struct failure){ target, event->label->call, error, 0,
					     event_stack(event) };
	failure->count++;
	return true;
}
