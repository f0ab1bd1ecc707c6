/*
 * Divides the time that a thread ran into a few causes. A function that ran for much of it is one.
 * The other samples go to the deepest callers that have enough of them, so that a profile with no
 * peak does not crumble into causes that are each too small to show.
 */
#include <sys/param.h>

#include "tools/analysis/reports/why.h"
#include "tools/symbols/stack-text.h"

/* As divisors of the sampled time. */
#define FUNCTION_SHARE 10
#define CALLER_SHARE 4
#define NOISE_SHARE 10
/* A run may begin and end just between two samples. */
#define NOISE_PERIODS 2

struct group {
	uint64_t ns;
	uint64_t heaviest_ns;
	struct stack stack; /* the heaviest, from the group's function outwards */
	bool is_in_kernel;
	bool is_tracer;
	bool is_caller; /* the time is that of functions which it called */
};

/* A path of calls from the outermost frame. */
struct node {
	struct group unclaimed;
	struct node *parent;
	size_t depth;
	struct node *only_child; /* that passed any time up, if `branches` is 1 */
	size_t branches;
};

struct profile {
	struct dictionary functions; /* struct group */
	struct dictionary nodes;
	struct dictionary callers; /* struct group, by function */
	uint64_t ns;
};

static uint64_t function_key(const struct stack *stack, size_t frame)
{
	const char *symbol;

	if (frame >= stack->count)
		return 0;
	symbol = location_symbol(stack->locations[frame], NULL);
	return symbol ? dictionary_hash(symbol, strlen(symbol)) : KEY(stack->locations[frame]);
}

static void add_to_group(struct group *group, const struct group *more)
{
	uint64_t ns = group->ns + more->ns;

	if (more->heaviest_ns > group->heaviest_ns)
		*group = *more;
	group->ns = ns;
}

static struct group *function_of(struct profile *profile, const struct group *sample)
{
	return DICTIONARY_GET(&profile->functions, struct group, function_key(&sample->stack, 0),
			      sample->is_in_kernel, sample->is_tracer);
}

/* It may have made a system call through libc. */
static bool is_in_tracer(const struct stack *stack)
{
	size_t frame = stack->count > 1 && location_is_in(stack->locations[0], "libc.so");
	const char *symbol = frame ? location_symbol(stack->locations[0], NULL) : NULL;

	return stack->count && (!frame || (symbol && strcmp(symbol, "syscall") == 0)) &&
	       location_is_in(stack->locations[frame], "liblttctf");
}

/* Code with no symbol counts for the first caller that has one, since addresses tell little. */
static struct group group_of(const struct cause *sample)
{
	const struct stack *stack = sample->activity->stack;
	struct group group = { sample->ns, sample->ns, stack ? *stack : (struct stack){ 0 },
			       .is_in_kernel = sample->activity->type == DOING_KERNEL_SAMPLE };
	size_t named = 0;

	if (is_in_tracer(&group.stack))
		return (struct group){ sample->ns, sample->ns, .is_tracer = true };
	while (named < group.stack.count && !location_symbol(group.stack.locations[named], NULL))
		named++;
	if (named && named < group.stack.count) {
		group.stack.locations += named;
		group.stack.count -= named;
		group.is_caller = true;
	}
	return group;
}

static void add_to_path(struct profile *profile, struct group sample)
{
	struct node *node = DICTIONARY_GET(&profile->nodes, struct node, 0, 0);

	for (size_t frame = sample.stack.count; frame--;) {
		struct node *parent = node;

		node = DICTIONARY_GET(&profile->nodes, struct node, KEY(parent),
				      function_key(&sample.stack, frame));
		node->parent = parent;
		node->depth = parent->depth + 1;
	}
	sample.is_in_kernel = false;
	sample.is_caller = true;
	node->branches += 2;
	add_to_group(&node->unclaimed, &sample);
}

static void claim(struct profile *profile, const struct node *node)
{
	struct group group = node->unclaimed;
	size_t inner = group.stack.count - node->depth;

	if (inner) {
		group.stack.locations += inner;
		group.stack.count = node->depth;
	}
	group.heaviest_ns = group.ns;
	add_to_group(DICTIONARY_GET(&profile->callers, struct group, function_key(&group.stack, 0)),
		     &group);
}

/* A node is made after its parent. What reaches the root goes to the last caller that has it all.
 */
static void find_callers(struct profile *profile)
{
	for (size_t i = profile->nodes.count; i--;) {
		struct node *node = profile->nodes.values[i];

		if (!node->unclaimed.ns)
			continue;
		if (node->parent && node->unclaimed.ns < profile->ns / CALLER_SHARE) {
			add_to_group(&node->parent->unclaimed, &node->unclaimed);
			node->parent->only_child = node;
			node->parent->branches++;
			continue;
		}
		while (node->branches == 1)
			node = node->only_child;
		claim(profile, node);
	}
}

static void add_group(struct report *report, struct reasons *reasons, const struct group *group,
		      uint64_t ns)
{
	struct reason reason = { REASON_CPU, ns, "unknown code", "running in unknown code",
				 .before_stack = " " };
	struct buffer name = { 0 };

	if (group->stack.count) {
		struct location *location = group->stack.locations[0];

		stack_add_function(&name, &(struct frame){ location_symbol(location, NULL),
							   .location = location });
		reason.name = report_format(report, "%.*s%s", (int)name.size, name.data,
					    group->is_in_kernel ? " (kernel)" : "");
		reason.phrase = group->is_in_kernel ? "running in the kernel, for" :
				group->is_caller    ? "running under" :
						      "running in";
		reason.stack = arena_copy(&report->arena, &group->stack, sizeof(group->stack));
		free(name.data);
	} else if (group->is_tracer) {
		reason.name = "lttctf";
		reason.phrase = "running in lttctf's own code, which records the calls";
	} else if (group->is_in_kernel) {
		reason.name = "kernel";
		reason.phrase = "running in the kernel";
	} else if (group->is_caller) {
		reason.name = "various functions";
		reason.phrase = "running in various functions";
	}
	if (ns)
		reasons_add(report, reasons, reason);
}

static bool stands_alone(const struct profile *profile, const struct group *function)
{
	return function->is_tracer || function->ns >= profile->ns / FUNCTION_SHARE;
}

static void add_groups(struct report *report, struct reasons *reasons,
		       const struct profile *profile, uint64_t ns)
{
	const struct dictionary *lists[] = { &profile->functions, &profile->callers };
	uint64_t sampled = 0, given = 0;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		FOR_EACH_VALUE(const struct group, group, lists[i]) {
			uint64_t before = given;

			if (!i && !stands_alone(profile, group))
				continue;
			sampled += group->ns;
			given = (__uint128_t)sampled * ns / profile->ns;
			add_group(report, reasons, group, given - before);
		}
	}
}

/* Samples that cover the time but for noise stand for all of it. */
static uint64_t sampled_part(const struct histories *histories, uint64_t sampled_ns, uint64_t ns)
{
	uint64_t noise = NOISE_PERIODS * histories->period_ns +
			 (histories->has_kernel_samples ? ns / NOISE_SHARE : 0);

	return sampled_ns && sampled_ns + noise >= ns ? ns : sampled_ns;
}

static struct reason unsampled(const struct wording *wording, uint64_t ns)
{
	const struct histories *histories = wording->histories;

	if (histories->has_lost_samples || wording->report->shortfall.reasons.count)
		return (struct reason){ REASON_CPU, ns, "not sampled",
					.phrase = "running, with no samples in the trace" };
	if (histories->has_kernel_samples || ns <= NOISE_PERIODS * histories->period_ns)
		return (struct reason){ REASON_CPU, ns, "between samples",
					.phrase = "running, between samples" };
	return (struct reason){ REASON_CPU, ns, "kernel (not sampled)",
				.phrase = "running in the kernel, where it cannot be sampled" };
}

uint64_t reasons_add_samples(const struct wording *wording, struct reasons *reasons, uint32_t index,
			     uint64_t ns)
{
	const struct cause *causes = wording->tree->causes;
	struct profile profile = { 0 };
	uint64_t part;

	FOR_EACH_PART(sample, wording, index)
	{
		struct group group = group_of(&causes[sample]);

		add_to_group(function_of(&profile, &group), &group);
		profile.ns += group.ns;
	}
	FOR_EACH_PART(sample, wording, index)
	{
		struct group group = group_of(&causes[sample]);

		if (!stands_alone(&profile, function_of(&profile, &group)))
			add_to_path(&profile, group);
	}
	find_callers(&profile);
	part = sampled_part(wording->histories, profile.ns, ns);
	if (part)
		add_groups(wording->report, reasons, &profile, part);
	dictionary_free(&profile.functions);
	dictionary_free(&profile.nodes);
	dictionary_free(&profile.callers);
	if (part == ns || causes[index].activity->type != DOING_RUNNING ||
	    !wording->histories->period_ns)
		return ns - part;
	reasons_add(wording->report, reasons, unsampled(wording, ns - part));
	return 0;
}
