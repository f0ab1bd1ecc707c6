/*
 * A cache of a steady size can make a stack seem to grow: its entries may pass from one stack to
 * another, or replace entries that are older than the trace. This finds both cases.
 */
#include <math.h>
#include <sys/param.h>

#include "tools/analysis/analyzers/growth.h"

/* Changes cancel out if their sum is at most one part in so many of their sizes. */
#define LOOSELY 8
#define CLOSELY 64

struct member {
	struct holding *holding;
	const struct stack *key;
	size_t shared; /* how many innermost frames its key has in common with the previous one */
};

struct test {
	bool is_late;
	bool takes_all; /* even the stacks none of whose blocks was ever freed, as of a leak */
};

static struct change change_for(const struct holding *holding, struct test test)
{
	if (!holding->stack_count || !(test.takes_all || holding->has_freed))
		return (struct change){ 0 };
	return test.is_late ? holding->course.late : holding->course.whole;
}

/* The entries of a cache may differ in size, and then only their number stays the same. */
static bool cancel_out(const struct member *members, size_t count, struct test test)
{
	double bytes = 0, moved_bytes = 0, blocks = 0, moved_blocks = 0;

	for (size_t i = 0; i < count; i++) {
		struct change change = change_for(members[i].holding, test);

		bytes += (double)change.bytes;
		moved_bytes += fabs((double)change.bytes);
		blocks += (double)change.blocks;
		moved_blocks += fabs((double)change.blocks);
	}
	if (fabs(bytes) * (test.takes_all ? CLOSELY : LOOSELY) < moved_bytes)
		return true;
	return !test.takes_all && fabs(blocks) * LOOSELY < moved_blocks &&
	       fabs(bytes) * 2 < moved_bytes;
}

static bool takes_part(const struct holding *holding, struct test test)
{
	return change_for(holding, test).bytes || change_for(holding, test).blocks;
}

/* The stack that holds most stands for them all. */
static void merge(const struct member *members, size_t count, struct test test,
		  struct extent extent)
{
	struct holding *sum = NULL;

	for (size_t i = 0; i < count; i++) {
		struct holding *holding = members[i].holding;

		if (takes_part(holding, test) && (!sum || holding->held.bytes > sum->held.bytes))
			sum = holding;
	}
	for (size_t i = 0; sum && i < count; i++) {
		struct holding *holding = members[i].holding;

		if (holding == sum || !takes_part(holding, test))
			continue;
		series_merge(&sum->series, &holding->series);
		amount_add(&sum->held, holding->held);
		sum->has_grown |= holding->has_grown;
		sum->freed_at = sum->has_freed ? sum->freed_at : holding->freed_at;
		sum->has_freed |= holding->has_freed;
		sum->in_older_places += holding->in_older_places;
		sum->stack_count += holding->stack_count;
		holding->stack_count = 0;
	}
	if (sum)
		sum->course = series_course(&sum->series, extent);
}

static size_t shared_frames(const struct member *one, const struct member *other)
{
	size_t count = 0;

	while (one->holding->type == other->holding->type && count < one->key->count &&
	       count < other->key->count &&
	       one->key->locations[count] == other->key->locations[count])
		count++;
	return count;
}

static int compare_members(const void *left, const void *right)
{
	const struct member *one = left, *other = right;
	size_t at = shared_frames(one, other);

	if (one->holding->type != other->holding->type)
		return (int)one->holding->type - (int)other->holding->type;
	if (at == one->key->count || at == other->key->count)
		return (int)one->key->count - (int)other->key->count;
	return KEY(one->key->locations[at]) < KEY(other->key->locations[at]) ? -1 : 1;
}

/* Tries each run of members whose keys have just so many frames in common. */
static void merge_at_depth(const struct member *members, size_t count, size_t depth,
			   struct extent extent)
{
	static const struct test tests[] = {
		{ false, false }, { true, false }, { false, true }, { true, true }
	};

	for (size_t first = 0, end; first < count; first = end) {
		bool branches = false;

		for (end = first + 1; end < count && members[end].shared >= depth; end++)
			branches |= members[end].shared == depth;
		for (size_t i = 0; branches && i < ARRAY_SIZE(tests); i++) {
			if (cancel_out(members + first, end - first, tests[i]))
				merge(members + first, end - first, tests[i], extent);
		}
	}
}

/* The closest kin come first, so that a leak is not merged for sharing a wrapper of malloc(). */
static void merge_by(struct process_growth *growth, bool by_release)
{
	struct member *members = xcalloc(growth->count + 1, sizeof(*members));
	size_t count = 0, deepest = 0;

	for (size_t i = 0; i < growth->count; i++) {
		struct holding *holding = growth->holdings[i];
		const struct stack *key = by_release ? holding->freed_at : holding->stack;

		if (key && (takes_part(holding, (struct test){ false, true }) ||
			    takes_part(holding, (struct test){ true, true })))
			members[count++] = (struct member){ holding, .key = key };
	}
	qsort(members, count, sizeof(*members), compare_members);
	for (size_t i = 1; i < count; i++) {
		members[i].shared = shared_frames(&members[i - 1], &members[i]);
		deepest = MAX(deepest, members[i].shared);
	}
	for (size_t depth = deepest; depth; depth--)
		merge_at_depth(members, count, depth, growth->extent);
	free(members);
}

void growth_merge_caches(struct process_growth *growth)
{
	merge_by(growth, false);
	merge_by(growth, true);
}

enum sign { NO_SIGN, TOOK_THEIR_PLACES, FREED_AS_THEY_WERE };

static enum sign sign_of_replacing(const struct process_growth *growth,
				   const struct holding *holding, bool of_mappings)
{
	const struct course *course = &holding->course;

	/* A block that realloc() keeps enlarging grows, whatever it first replaced. */
	if (!holding->stack_count || (holding->type != MEMORY_HEAP) != of_mappings ||
	    course->whole.blocks <= 0 ||
	    (course->trend == TREND_GROWING && holding->held.blocks == 1))
		return NO_SIGN;
	if (holding->has_freed &&
	    map_find(&growth->older[of_mappings].stacks, KEY(holding->freed_at)))
		return FREED_AS_THEY_WERE;
	return holding->in_older_places > course->whole.blocks / 2 ? TOOK_THEIR_PLACES : NO_SIGN;
}

/* Older blocks that no stack has been found to replace yet, or those that some stacks would need.
 */
struct count {
	double whole;
	double late;
};

/* Blocks come and go while a cache is changed, so a count may be off by this much. */
static double slack_of(const struct course *course)
{
	return 1 + (double)course->whole.blocks / 16;
}

/* A leak may be given the places too, so that sign needs older blocks enough for all of its own. */
static bool may_claim(const struct process_growth *growth, const struct holding *holding,
		      bool of_mappings, enum sign sign, struct count unclaimed)
{
	const struct course *course = &holding->course;

	return sign_of_replacing(growth, holding, of_mappings) == sign &&
	       (sign == FREED_AS_THEY_WERE ||
		((double)course->whole.blocks <= unclaimed.whole + slack_of(course) &&
		 (double)course->late.blocks <= unclaimed.late + slack_of(course)));
}

static struct change part_of(struct change change, double share)
{
	return (struct change){ (int64_t)((double)change.bytes * share),
				(int64_t)((double)change.blocks * share) };
}

/* `left` has the shares of its growth for which there were too few older blocks. */
static void discount(struct process_growth *growth, struct holding *holding, struct count left)
{
	struct course *course = &holding->course;
	struct course rest = { part_of(course->whole, left.whole),
			       part_of(course->late, course->late.blocks > 0 ? left.late : 0),
			       TREND_REPLACING };

	if (course->trend == TREND_GROWING && (double)rest.late.blocks > slack_of(course))
		rest.trend = TREND_GROWING;
	holding->replaced_bytes = (uint64_t)course->whole.bytes - (uint64_t)rest.whole.bytes;
	if (holding->type == MEMORY_HEAP || holding->type == MEMORY_ANONYMOUS)
		growth->replaced_bytes += holding->replaced_bytes;
	*course = rest;
}

/* Returns the share of what is wanted that is not there. */
static double take(double *unclaimed, double wanted)
{
	double taken = MIN(*unclaimed, wanted);

	*unclaimed -= taken;
	return wanted > taken ? (wanted - taken) / wanted : 0;
}

/* Each older block was replaced at most once, so a leak beside a cache is left with none. */
void growth_discount_replacements(struct process_growth *growth, bool of_mappings)
{
	struct course older = series_course(&growth->older[of_mappings].series, growth->extent);
	struct count unclaimed = { (double)older.whole.blocks, (double)older.late.blocks };

	growth->has_released_older |= older.whole.blocks > 0;
	for (enum sign sign = FREED_AS_THEY_WERE; sign && unclaimed.whole > 0; sign--) {
		const struct count offered = unclaimed;
		struct count wanted = { 0 }, left;

		for (size_t i = 0; i < growth->count; i++) {
			const struct holding *holding = growth->holdings[i];

			if (!may_claim(growth, holding, of_mappings, sign, offered))
				continue;
			wanted.whole += (double)holding->course.whole.blocks;
			wanted.late += (double)holding->course.late.blocks;
		}
		left = (struct count){ take(&unclaimed.whole, wanted.whole),
				       take(&unclaimed.late, MAX(wanted.late, 0)) };
		for (size_t i = 0; i < growth->count; i++) {
			if (may_claim(growth, growth->holdings[i], of_mappings, sign, offered))
				discount(growth, growth->holdings[i], left);
		}
	}
	growth->unmatched_late += (uint64_t)MIN(unclaimed.whole, unclaimed.late);
}
