/* Puts a tree of causes in words and in order, and makes each level add up. */
#include <sys/param.h>

#include "tools/analysis/reports/why.h"

/* Calls on different files or peers are shown together if each took less than this share. */
#define SMALL_SHARE 50
/* A difference below this share of the whole is from rounding, or too small to name. */
#define ROUNDING_SHARE 10000
#define MAX_COMMAND_SHOWN 60

static const struct {
	enum reason_kind kind;
	const char *name; /* where there is no call or target */
	const char *phrase;
	const char *before_target; /* NULL if the phrase needs neither */
	const char *relation;
} words[ACTIVITY_TYPES] = {
	[DOING_UNSEEN] = { REASON_OTHER, "not recorded", .phrase = "outside any recorded call" },
	[DOING_LOST] = { REASON_OTHER, "lost events", .phrase = "in a gap whose events were lost" },
	[DOING_CALL] = { REASON_OTHER, "call", "in", .before_target = " " },
	[DOING_EXEC] = { REASON_OTHER, "execve",
			 .phrase = "starting a program, or in one that was not traced" },
	[DOING_RUNNING] = { REASON_CPU, "running", .phrase = "running" },
	[DOING_POLLING] = { REASON_CPU, "kernel (polling)",
			    .phrase = "running in the kernel, looking for work" },
	[DOING_RUNNABLE] = { REASON_RUNNABLE, "runnable",
			     .phrase = "runnable, with no free processor" },
	[DOING_BLOCKED] = { REASON_OTHER, "a wait that was not seen", "blocked in",
			    .before_target = " " },
	[DOING_STOPPED] = { REASON_OTHER, "stopped",
			    .phrase = "stopped by a signal or a debugger" },
	[DOING_PAGE_FAULT] = { REASON_FILE, "page fault",
			       .phrase = "waiting for a page of memory" },
	[DOING_LOCK] = { REASON_LOCK, "a lock", "waiting for", .relation = "held by" },
	[DOING_HANDOVER] = { REASON_OTHER, "handover",
			     .phrase = "with the lock free, until a waiter took it" },
	[DOING_FILE_LOCK] = { REASON_LOCK, "a file", "waiting for the lock of",
			      .relation = "held by" },
	[DOING_CONDITION] = { REASON_LOCK, "a condition", "waiting for a signal on",
			      .relation = "signalled by" },
	[DOING_TIMEOUT] = { REASON_SLEEP, "a condition", .phrase = "waiting until its timeout on" },
	[DOING_JOIN] = { REASON_CHILD, "a join", "waiting for an unknown thread in",
			 .before_target = " " },
	[DOING_CHILD] = { REASON_CHILD, "a wait", "waiting for an unknown child in",
			  .before_target = " " },
	[DOING_SPAWN] = { REASON_CHILD, "a fork", "starting a child in", .before_target = " " },
	[DOING_FILE] = { REASON_FILE, "a call on a file", "in", .before_target = " of " },
	[DOING_PIPE] = { REASON_FILE, "a call on a pipe", "waiting in", " of ",
			 "on the other end is" },
	[DOING_NET] = { REASON_NET, "a call on a socket", "in", " with ", "sent by" },
	[DOING_REPLY] = { REASON_NET, "a peer", "waiting for a reply from", .relation = "sent by" },
	[DOING_CLIENT] = { REASON_NET, "a call on a socket", "waiting for a client in",
			   .before_target = " on " },
	[DOING_NET_EVENTS] = { REASON_NET, "a poll", "waiting for events in",
			       .before_target = " on " },
	[DOING_EVENTS] = { REASON_SLEEP, "a poll", "waiting for events in",
			   .before_target = " on " },
	[DOING_SLEEP] = { REASON_SLEEP, "a sleep", "sleeping in", .before_target = " " },
	[DOING_SIGNAL] = { REASON_SLEEP, "a pause", "waiting for a signal in",
			   .before_target = " " },
	[DOING_STAGE] = { REASON_STAGE, "a stage", "in the stage", .relation = "run by" },
	[DOING_FURTHER_STAGES] = { REASON_OTHER, "further stages",
				   .phrase = "in and between more stages than can be kept" },
	[DOING_QUEUE] = { REASON_QUEUE, "further stages", "in a queue before",
			  .relation = "taken by" },
	[DOING_AFTER_STAGES] = { REASON_QUEUE, "after the last stage",
				 .phrase = "waiting after its last stage" },
	[DOING_NO_STAGE] = { REASON_OTHER, "no stage",
			     .phrase = "on threads that the trace does not name" },
};

struct reason *reasons_add(struct report *report, struct reasons *reasons, struct reason reason)
{
	reasons->items =
		arena_extend(&report->arena, reasons->items, reasons->count, sizeof(reason));
	reasons->items[reasons->count] = reason;
	reasons->ns += reason.ns;
	return &reasons->items[reasons->count++];
}

static void name_activity(struct report *report, struct reason *reason, const char *target)
{
	const struct activity *activity = reason->activity;
	const __typeof__(*words) *word = &words[activity->type];
	const char *call = activity->call ?: word->name;

	if (word->before_target && target) {
		reason->name = report_format(report, "%s %s", call, target);
		reason->phrase = report_format(report, "%s %s%s%s", word->phrase, call,
					       word->before_target, target);
	} else if (word->before_target || word->relation || activity->type == DOING_TIMEOUT) {
		reason->name = word->before_target ? call : target ?: word->name;
		reason->phrase = report_format(report, "%s %s%s", word->phrase,
					       activity->type == DOING_LOCK &&
							       strncmp(reason->name, "0x", 2) == 0 ?
						       "the lock " :
						       "",
					       reason->name);
	} else {
		reason->name = word->name;
		reason->phrase = word->phrase;
	}
}

static void add_others(struct report *report, struct reason *reason)
{
	if (reason->has_others)
		return;
	reason->has_others = true;
	reason->name = report_format(report, "%s and others", reason->name);
	reason->phrase = report_format(report, "%s and others", reason->phrase);
}

static void name_child(struct report *report, struct reason *reason, const struct history *child)
{
	const struct process *process = child->thread->process;
	const char *command = child == &child->process->main ? process->image->command : NULL;
	int length = command ? (int)strnlen(command, MAX_COMMAND_SHOWN) : 0;

	while (length && (command[length] & 0xc0) == 0x80)
		length--;
	reason->kind = REASON_CHILD;
	reason->holder = child;
	reason->holders = 1;
	reason->name = command ?: child->thread->name;
	reason->phrase = command ? report_format(report, "waiting for %s: %.*s%s",
						 report_thread(report, child->thread), length,
						 command, command[length] ? "..." : "") :
				   report_format(report, "waiting for %s to end",
						 report_thread(report, child->thread));
}

static void find_holder(const struct wording *wording, struct reason *reason, uint32_t index)
{
	uint64_t longest = 0;

	FOR_EACH_PART(part, wording, index)
	{
		const struct cause *cause = &wording->tree->causes[part];

		if (cause->role != CAUSE_HOLDER || !cause->who->thread)
			continue;
		reason->holders++;
		if (cause->ns >= longest) {
			longest = cause->ns;
			reason->holder = cause->who;
		}
	}
}

/* A thread that is woken often, as in fdatasync(), waits as often for a processor. */
static void name_delayed_call(const struct wording *wording, struct reason *reason, uint32_t index)
{
	const struct cause *causes = wording->tree->causes;

	FOR_EACH_PART(part, wording, index)
	{
		if (causes[part].ns <= causes[index].ns / 2)
			continue;
		reason->phrase = report_format(wording->report, "%s, mostly in %s", reason->phrase,
					       causes[part].activity->call);
		reason->stack = report_above_libc(wording->report, causes[part].activity->stack);
	}
}

static struct reasons reasons_of(const struct wording *wording, uint32_t parent, uint64_t ns,
				 enum cause_choice choice);

static void add_reason(const struct wording *wording, struct reasons *reasons, uint32_t index,
		       uint64_t ns, bool follows)
{
	const struct cause *cause = &wording->tree->causes[index];
	const struct activity *activity = cause->activity;
	struct report *report = wording->report;
	bool may_run = cause->role == CAUSE_PART && activity->type <= DOING_RUNNING;
	struct reason reason = { words[activity->type].kind,
				 may_run ? reasons_add_samples(wording, reasons, index, ns) : ns,
				 .before_stack = ", at ",
				 .stack = report_above_libc(report, cause->stack),
				 .activity = activity };

	if (!reason.ns)
		return;
	if (cause->role == CAUSE_CHILD) {
		name_child(report, &reason, cause->who);
	} else {
		name_activity(report, &reason,
			      activity->lock ? lock_name(report->analysis, activity->lock) :
					       activity->target);
		if (cause->has_several)
			add_others(report, &reason);
		reason.relation = words[activity->type].relation ?: "ended by";
		if (follows)
			find_holder(wording, &reason, index);
	}
	if (!may_run && !reason.holder && cause->running_ns > ns / 2 &&
	    (reason.kind == REASON_FILE || reason.kind == REASON_NET))
		reason.phrase = report_format(report, "running in the kernel, %s", reason.phrase);
	if (activity->type == DOING_RUNNABLE)
		name_delayed_call(wording, &reason, index);
	if (reason.holder)
		reason.of_holder = reasons_of(wording, index, ns, ALL_CAUSES);
	reasons_add(report, reasons, reason);
}

static bool is_chosen(const struct cause *cause, enum cause_choice choice)
{
	if (cause->role == CAUSE_HOLDER || !cause->ns)
		return false;
	if (choice == ALL_CAUSES)
		return true;
	return cause->role == CAUSE_PART && !cause->activity->idleness == (choice == WORK_CAUSES);
}

struct alike {
	size_t first; /* counted from 1 */
	const char *target;
	uint64_t longest_ns;
	uint64_t targets;
};

/* Thousands of calls that are each too small to show may together be the cause. */
static void join_small_calls(struct report *report, struct reasons *reasons)
{
	struct dictionary groups = { 0 };
	size_t kept = 0;

	for (size_t i = 0; i < reasons->count; i++) {
		struct reason reason = reasons->items[i];
		const struct activity *activity = reason.activity;
		struct alike *group = NULL;
		struct reason *first;

		if (activity && !reason.holder && reason.ns < reasons->ns / SMALL_SHARE)
			group = DICTIONARY_GET(&groups, struct alike, activity->type,
					       KEY(activity->call));
		if (!group || !group->first) {
			reasons->items[kept++] = reason;
			if (group)
				*group = (struct alike){ kept, reason.name, reason.ns, 1 };
			continue;
		}
		first = &reasons->items[group->first - 1];
		first->ns += reason.ns;
		group->targets += strcmp(group->target, reason.name) != 0;
		if (reason.ns > group->longest_ns) {
			group->longest_ns = reason.ns;
			reason.ns = first->ns;
			*first = reason;
		}
	}
	reasons->count = kept;
	FOR_EACH_VALUE(const struct alike, group, &groups) {
		if (group->targets > 1)
			add_others(report, &reasons->items[group->first - 1]);
	}
	dictionary_free(&groups);
}

static int compare_reasons(const void *left, const void *right)
{
	const struct reason *one = left;
	const struct reason *other = right;

	if (one->ns != other->ns)
		return one->ns > other->ns ? -1 : 1;
	return strcmp(one->phrase, other->phrase);
}

static struct reason left_over(const struct wording *wording, uint32_t parent, uint64_t ns)
{
	const struct cause *cause = &wording->tree->causes[parent];
	struct reason reason = { REASON_OTHER, ns, "not followed",
				 .phrase = "in ways that were not followed" };

	if (!parent)
		return (struct reason){ REASON_OTHER, ns, "not recorded",
					.phrase = "of which nothing was recorded" };
	if (cause->role == CAUSE_CHILD && cause->depth <= MAX_CAUSE_DEPTH)
		reason.phrase = "before its first event or after its last";
	else if (cause->activity->type == DOING_QUEUE && !wording->tree->doubts)
		reason.phrase = "before its first event";
	return reason;
}

/* `ns` is what they must add up to, unless only some causes are chosen. */
static struct reasons reasons_of(const struct wording *wording, uint32_t parent, uint64_t ns,
				 enum cause_choice choice)
{
	const struct cause *causes = wording->tree->causes;
	struct reasons reasons = { 0 };
	uint32_t largest = 0;
	uint64_t sum = 0, scaled_sum = 0;

	FOR_EACH_PART(part, wording, parent)
	{
		if (!is_chosen(&causes[part], choice))
			continue;
		sum += causes[part].ns;
		if (!largest || causes[part].ns > causes[largest].ns)
			largest = part;
	}
	if (choice != ALL_CAUSES)
		ns = sum;
	if (!largest && parent)
		return reasons;
	if (ns > sum && ns - sum > ns / ROUNDING_SHARE) {
		reasons_add(wording->report, &reasons, left_over(wording, parent, ns - sum));
		ns = sum;
	}
	FOR_EACH_PART(part, wording, parent)
	{
		uint64_t own = causes[part].ns;

		if (part == largest || !is_chosen(&causes[part], choice))
			continue;
		own = sum > ns ? (__uint128_t)own * ns / sum : own;
		scaled_sum += own;
		add_reason(wording, &reasons, part, own, choice != IDLE_CAUSES);
	}
	if (largest)
		add_reason(wording, &reasons, largest, ns - scaled_sum, choice != IDLE_CAUSES);
	join_small_calls(wording->report, &reasons);
	if (reasons.count)
		qsort(reasons.items, reasons.count, sizeof(*reasons.items), compare_reasons);
	return reasons;
}

struct reasons reasons_of_tree(struct report *report, const struct histories *histories,
			       const struct cause_tree *tree, enum cause_choice choice)
{
	struct wording wording = { report, histories, tree, xcalloc(tree->count, sizeof(uint32_t)),
				   xcalloc(tree->count, sizeof(uint32_t)) };
	struct reasons reasons;

	for (uint32_t i = (uint32_t)tree->count; --i;) {
		wording.next_part[i] = wording.first_part[tree->causes[i].parent];
		wording.first_part[tree->causes[i].parent] = i;
	}
	reasons = reasons_of(&wording, 0, tree->causes[0].ns, choice);
	free(wording.first_part);
	free(wording.next_part);
	return reasons;
}
