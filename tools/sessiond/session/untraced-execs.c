#include "tools/sessiond/session/untraced-execs.h"

#include <string.h>

#include "tools/common/alloc.h"
#include "tools/common/preload-check.h"

void escapes_note_exec(struct escapes *escapes, struct exec exec)
{
	escapes->items =
		xgrow(escapes->items, &escapes->capacity, escapes->count + 1, sizeof(exec));
	escapes->items[escapes->count++] = exec;
}

void escapes_note_image(struct escapes *escapes, const struct lttctf_buffer_header *image)
{
	if (!(image->flags & LTTCTF_BUFFER_HAS_SHIM) || (image->flags & LTTCTF_BUFFER_FORKED))
		return;
	escapes_note_exec(escapes, (struct exec){ .pid = image->pid, .since_ns = image->birth_ns });
	escapes->namespace_founders += image->parent_pid == 0;
}

/* By process and time, so that what answers an exec comes right after it. */
static int compare(const void *left_item, const void *right_item)
{
	const struct exec *left = left_item;
	const struct exec *right = right_item;

	if (left->pid != right->pid)
		return left->pid < right->pid ? -1 : 1;
	if (left->since_ns != right->since_ns)
		return left->since_ns < right->since_ns ? -1 : 1;
	return (left->state == LTTCTF_EXEC_FAILED) - (right->state == LTTCTF_EXEC_FAILED);
}

static bool is_answer(const struct exec *item)
{
	return !item->path || item->state == LTTCTF_EXEC_FAILED;
}

/* Each answer settles the latest exec before it: pids repeat across namespaces. */
static void settle(struct escapes *escapes, bool is_final)
{
	size_t open = 0;

	qsort(escapes->items, escapes->count, sizeof(struct exec), compare);
	for (size_t i = 0; i < escapes->count; i++) {
		struct exec item = escapes->items[i];

		if (!is_answer(&item) || !(is_final || item.is_old)) {
			item.is_old = true;
			escapes->items[open++] = item;
			continue;
		}
		if (open && escapes->items[open - 1].pid == item.pid &&
		    !is_answer(&escapes->items[open - 1]))
			free(escapes->items[--open].path); /* NOLINT(*.Malloc): each is kept once */
		free(item.path);
	}
	escapes->count = open;
}

void escapes_thin(struct escapes *escapes)
{
	if (escapes->count)
		settle(escapes, false);
}

static const char *explain(struct escapes *escapes, const struct exec *exec)
{
	const char *obstacle = exec->path[0] == '/' ? obstacle_to_tracing(exec->path) : NULL;

	if (obstacle)
		return obstacle;
	if (exec->state == LTTCTF_EXEC_NOT_FOLLOWED)
		return "was not traced, because its environment had lost the shim; leave out "
		       "--no-follow";
	if (exec->state == LTTCTF_EXEC_OUT_OF_REACH)
		return "was not traced, because a change of user or of the file system had put lttctf's files out of its reach; start the recording after that change";
	if (escapes->namespace_founders) {
		escapes->namespace_founders--;
		return NULL;
	}
	return "was not traced: it ended while it was being loaded, or could make no buffer file, as under a low ulimit -n or ulimit -f";
}

static int compare_paths(const void *left, const void *right)
{
	return strcmp(((const struct exec *)left)->path, ((const struct exec *)right)->path);
}

void escapes_report(struct escapes *escapes, struct tally *tally)
{
	size_t same;

	if (!escapes->count)
		return;
	settle(escapes, true);
	qsort(escapes->items, escapes->count, sizeof(struct exec), compare_paths);
	for (size_t i = 0; i < escapes->count; i += same) {
		const struct exec *exec = &escapes->items[i];
		const char *reason = explain(escapes, exec);

		same = 1;
		while (reason && i + same < escapes->count && !compare_paths(exec, exec + same))
			same++;
		if (reason && same == 1)
			tally_add_notice(
				tally, 0,
				xformat("%.500s (pid %d) %s", exec->path, exec->pid, reason));
		else if (reason)
			tally_add_notice(tally, 0,
					 xformat("%.500s (pid %d and %zu more) %s", exec->path,
						 exec->pid, same - 1, reason));
	}
}

void escapes_free(struct escapes *escapes)
{
	for (size_t i = 0; i < escapes->count; i++)
		free(escapes->items[i].path);
	free(escapes->items);
}
