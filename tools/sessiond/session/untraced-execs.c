#include "tools/sessiond/session/untraced-execs.h"

#include <string.h>

#include "liblttctf/shared/go-notice.h"
#include "tools/common/alloc.h"
#include "tools/common/preload-check.h"

void untraced_execs_add_exec(struct untraced_execs *execs, struct exec exec)
{
	execs->items = xgrow(execs->items, &execs->capacity, execs->count + 1, sizeof(exec));
	execs->items[execs->count++] = exec;
}

void untraced_execs_add_image(struct untraced_execs *execs,
			      const struct lttctf_buffer_header *image)
{
	if (!(image->flags & LTTCTF_BUFFER_HAS_SHIM) || (image->flags & LTTCTF_BUFFER_FORKED))
		return;
	untraced_execs_add_exec(execs,
				(struct exec){ .pid = image->pid, .since_ns = image->birth_ns });
	execs->namespace_inits += image->parent_pid == 0;
}

/* Sorts by process and time, so that an exec is followed by the image or failure that it led to. */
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

static bool resolves_exec(const struct exec *item)
{
	return !item->path || item->state == LTTCTF_EXEC_FAILED;
}

/* An image or a failure resolves only the latest exec, since pids repeat across namespaces. */
static void remove_resolved(struct untraced_execs *execs, bool is_final)
{
	size_t kept = 0;

	qsort(execs->items, execs->count, sizeof(struct exec), compare);
	for (size_t i = 0; i < execs->count; i++) {
		struct exec item = execs->items[i];

		if (!resolves_exec(&item) || !(is_final || item.is_old)) {
			item.is_old = true;
			execs->items[kept++] = item;
			continue;
		}
		if (kept && execs->items[kept - 1].pid == item.pid &&
		    !resolves_exec(&execs->items[kept - 1]))
			free(execs->items[--kept].path); /* NOLINT(*.Malloc): each is kept once */
		free(item.path);
	}
	execs->count = kept;
}

void untraced_execs_prune(struct untraced_execs *execs)
{
	if (execs->count)
		remove_resolved(execs, false);
}

static const char *find_obstacle(const struct exec *exec)
{
	const char *obstacle =
		exec->path[0] == '/' && !exec->is_foreign ? preload_check(exec->path) : NULL;

	/* Go does not keep the shim out, so something else has. */
	if (obstacle && strcmp(obstacle, LTTCTF_GO_NOTICE) != 0)
		return obstacle;
	if (exec->state == LTTCTF_EXEC_NO_ACCESS)
		return "was not traced, because a change of user or of the file system had put lttctf's files out of its reach; start the recording after that change";
	return NULL;
}

static const char *explain(struct untraced_execs *execs, const struct exec *exec)
{
	if (exec->state == LTTCTF_EXEC_NOT_FOLLOWED)
		return "was not traced, because its environment had lost the shim; leave out "
		       "--no-follow";
	if (execs->namespace_inits) {
		execs->namespace_inits--;
		return NULL;
	}
	if (exec->is_foreign)
		return "was not traced: it is statically linked or set-user-id, was still being loaded when it or the recording ended, or could make no buffer file";
	return "was not traced: it was still being loaded when it or the recording ended, or could make no buffer file, as under a low ulimit -n or ulimit -f";
}

static int compare_paths(const void *left, const void *right)
{
	return strcmp(((const struct exec *)left)->path, ((const struct exec *)right)->path);
}

char *untraced_execs_report(struct untraced_execs *execs, struct summary *summary)
{
	char *certain = NULL;
	size_t same;

	if (!execs->count)
		return NULL;
	remove_resolved(execs, true);
	qsort(execs->items, execs->count, sizeof(struct exec), compare_paths);
	for (size_t i = 0; i < execs->count; i += same) {
		const struct exec *exec = &execs->items[i];
		const char *obstacle = find_obstacle(exec);
		const char *reason = obstacle ?: explain(execs, exec);

		if (obstacle && !certain)
			certain = xformat("%.500s", exec->path);
		same = 1;
		while (reason && i + same < execs->count && !compare_paths(exec, exec + same))
			same++;
		if (reason && same == 1)
			summary_add_notice(
				summary, 0,
				xformat("%.500s (pid %d) %s", exec->path, exec->pid, reason));
		else if (reason)
			summary_add_notice(summary, 0,
					   xformat("%.500s (pid %d and %zu more) %s", exec->path,
						   exec->pid, same - 1, reason));
	}
	return certain;
}

void untraced_execs_free(struct untraced_execs *execs)
{
	for (size_t i = 0; i < execs->count; i++)
		free(execs->items[i].path);
	free(execs->items);
}
