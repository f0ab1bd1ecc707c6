/* The running processes that a command is about: those that the user named, and their descendants.
 */
#ifndef LTTCTF_CTL_TARGET_TARGETS_H
#define LTTCTF_CTL_TARGET_TARGETS_H

#include "tools/common/command-spec.h"
#include "tools/common/pairs.h"
#include "tools/common/process-title.h"

/* clang-format off */
#define PID_OPTION \
	OPTION("pid", 'p', "PID", \
	       "a running process, with its threads and descendants; commas join", \
	       COMPLETE_ANY_PID)
/* clang-format on */

/* Which events a process gives. Each value includes those before it. */
enum reach { REACH_NOTHING, REACH_OUTSIDE, REACH_TRACEPOINTS, REACH_ALL };

struct target {
	int32_t pid;
	int32_t parent_pid;
	uint64_t start_time; /* tells it from a later process with the same pid */
	char title[PROCESS_TITLE_SIZE];
	unsigned int search; /* the search for descendants that found it, or 0 if it was named */
	bool has_ended;
	/* setup.c sets the rest. */
	enum reach reach;
	bool should_attach;
	bool is_born_traced;
	bool was_refused; /* it lacks some events that are wanted */
	bool is_left_out; /* it gives nothing that is wanted */
};

/* Starts as { 0 }. A parent comes before the children that were found through it. */
struct targets {
	struct target *items;
	size_t count;
	size_t capacity;
	unsigned int searches;
	bool no_follow;
};

#define FOR_EACH_TARGET(target, targets)               \
	for (struct target *target = (targets)->items; \
	     (target) && (target) < (targets)->items + (targets)->count; (target)++)

/* Adds each pid of a list with commas or spaces. Returns NULL, or a message to free. */
char *targets_parse(struct targets *targets, const char *list);

/* Adds a process, unless it is there already. It returns whether it did. */
bool targets_add(struct targets *targets, int32_t pid);

/* Adds the living descendants that it lacks, but none of lttctf's. Returns how many. */
size_t targets_add_descendants(struct targets *targets);

struct target *targets_find(const struct targets *targets, int32_t pid);

/* Looks whether it still runs, and updates `has_ended`. */
bool target_is_alive(struct target *target);

/* The first that is not left out, or NULL. */
const struct target *targets_first(const struct targets *targets);

/* "nginx: master process (pid 12) and 3 more processes", for the caller to free. */
char *targets_describe(const struct targets *targets);

void targets_free(struct targets *targets);

#endif
