#include "tools/ctl/target/targets.h"

#include <unistd.h>

#include "tools/attach/refusals.h"
#include "tools/common/listing.h"
#include "tools/common/map.h"
#include "tools/common/task.h"
#include "tools/common/units.h"

/* Returns false if the process has ended. */
static bool read_stat(int32_t pid, struct task *stat)
{
	/* A process whose first thread has exited looks like a zombie. */
	return task_read_stat(pid, stat) && (!task_has_ended(stat) || stat->thread_count > 1);
}

struct target *targets_find(const struct targets *targets, int32_t pid)
{
	FOR_EACH_TARGET(target, targets) {
		if (target->pid == pid)
			return target;
	}
	return NULL;
}

static void append(struct targets *targets, const struct task *stat, bool has_ended)
{
	struct target target = { stat->tid, stat->parent, stat->start_ticks,
				 .search = targets->searches, .has_ended = has_ended };

	process_title(target.pid, target.title);
	targets->items =
		xgrow(targets->items, &targets->capacity, targets->count + 1, sizeof(target));
	targets->items[targets->count++] = target;
}

bool targets_add(struct targets *targets, int32_t pid)
{
	struct task stat;

	if (targets_find(targets, pid))
		return false;
	append(targets, &stat, !read_stat(pid, &stat));
	return true;
}

char *targets_parse(struct targets *targets, const char *list)
{
	char *copy = xstrdup(list);
	bool is_valid = false;
	char *rest;
	uint64_t pid;

	/* pidof separates its answers with spaces, and pgrep with line breaks. */
	for (char *word = strtok_r(copy, ", \n", &rest); word;
	     word = strtok_r(NULL, ", \n", &rest)) {
		is_valid = parse_count(word, INT32_MAX, &pid) && pid;
		if (!is_valid)
			break;
		targets_add(targets, (int32_t)pid);
	}
	free(copy);
	return is_valid ?
		       NULL :
		       xformat("\"%s\" is no process id; give a number that `ps` or `pidof NAME` "
			       "shows",
			       list);
}

static size_t read_all_stats(struct task **stats)
{
	struct listing proc = listing_open(AT_FDCWD, "/proc");
	size_t count = 0;
	uint64_t pid;

	*stats = xcalloc(proc.count + 1, sizeof(**stats));
	for (int i = 0; i < proc.count; i++) {
		if (parse_count(listing_name(&proc, i), INT32_MAX, &pid))
			count += read_stat((int32_t)pid, &(*stats)[count]);
	}
	listing_close(&proc);
	return count;
}

size_t targets_add_descendants(struct targets *targets)
{
	size_t first_new = targets->count;
	struct task *stats;
	struct map known = { 0 };
	size_t count;

	if (targets->no_follow)
		return 0;
	targets->searches++;
	count = read_all_stats(&stats);
	FOR_EACH_TARGET(target, targets)
		map_get(&known, target->pid);
	/* The list grows meanwhile, so that this reaches all generations. */
	for (size_t parent = 0; parent < targets->count; parent++) {
		int32_t pid = targets->items[parent].pid;

		if (parent < first_new && !target_is_alive(&targets->items[parent]))
			continue;
		for (size_t i = 0; i < count; i++) {
			if (stats[i].parent == pid && stats[i].tid != getpid() &&
			    !is_own_program(stats[i].name) && !map_find(&known, stats[i].tid))
				append(targets, &stats[i], false);
		}
	}
	map_free(&known);
	free(stats);
	return targets->count - first_new;
}

bool target_is_alive(struct target *target)
{
	struct task stat;

	target->has_ended = target->has_ended || !read_stat(target->pid, &stat) ||
			    stat.start_ticks != target->start_time;
	return !target->has_ended;
}

const struct target *targets_first(const struct targets *targets)
{
	FOR_EACH_TARGET(target, targets) {
		if (!target->is_left_out)
			return target;
	}
	return NULL;
}

char *targets_describe(const struct targets *targets)
{
	const struct target *first = targets_first(targets);
	size_t more = 0;

	if (!first)
		return xstrdup("no process");
	FOR_EACH_TARGET(target, targets)
		more += target != first && !target->is_left_out && !target->has_ended;
	if (!more)
		return xformat("%s (pid %d)", first->title, first->pid);
	return xformat("%s (pid %d) and %s more %s", first->title, first->pid,
		       format_count(more).text, plural(more, "process", "processes"));
}

void targets_free(struct targets *targets)
{
	free(targets->items);
}
