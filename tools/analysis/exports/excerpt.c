#include "tools/analysis/exports/excerpt.h"

#include "tools/analysis/pass/analysis.h"

#define PERIODS 1024
#define HEAP_PERIODS 4096
#define MAX_FIELDS_LENGTH 300
/* So many of each name are rare. */
#define RARE_EVENTS 100
#define RARE_SPANS 20

static const size_t max_marks[MARK_SETS] = {
	[RARE_MARKS] = 10000,	   [LOSS_MARKS] = 2000,	  [PROGRAM_EVENT_MARKS] = 6000,
	[LIBC_EVENT_MARKS] = 6000, [STATE_MARKS] = 12000, [SAMPLE_MARKS] = 12000,
	[SPAN_MARKS] = 50000,
};

static void double_periods(struct periods *periods)
{
	struct map fine = periods->all;
	const struct period *period;

	periods->all = MAP_OF(struct period);
	periods->shift++;
	MAP_FOR_EACH(period, &fine) {
		struct period *wide = map_get(&periods->all, map_key(period) / 2);

		wide->last = map_key(period) % 2 || !wide->count ? period->last : wide->last;
		wide->highest = !wide->count || period->highest > wide->highest ? period->highest :
										  wide->highest;
		wide->count += period->count;
	}
	map_free(&fine);
}

static void count_in_period(struct excerpt *excerpt, struct lane *lane, double level)
{
	int64_t since = excerpt->analysis->last_time - excerpt->analysis->first_time;
	struct periods *periods = lane->of_sink;
	uint64_t time = since > 0 ? since : 0;
	struct period *period;

	if (!periods) {
		lane->of_sink = periods =
			DICTIONARY_GET(&excerpt->periods, struct periods, KEY(lane));
		periods->all = MAP_OF(struct period);
	}
	while (time >> periods->shift >= (lane->kind == LANE_HEAP ? HEAP_PERIODS : PERIODS))
		double_periods(periods);
	period = map_get(&periods->all, time >> periods->shift);
	*period = (struct period){ period->count + 1,
				   !period->count || level > period->highest ? level :
									       period->highest,
				   level };
}

static bool has_room(const struct excerpt *excerpt, enum mark_set set, uint64_t rank)
{
	const struct kept_marks *marks = &excerpt->sets[set];

	return marks->count < max_marks[set] || rank > marks->items->rank;
}

/* There must be room. The set takes over the mark's fields. */
static void keep(struct excerpt *excerpt, enum mark_set set, struct kept_mark kept)
{
	struct kept_marks *marks = &excerpt->sets[set];
	struct kept_mark *items = marks->items ?: xcalloc(max_marks[set], sizeof(kept));
	size_t at = 0;

	marks->items = items;
	if (marks->count < max_marks[set]) {
		for (at = marks->count++; at && items[(at - 1) / 2].rank > kept.rank;
		     at = (at - 1) / 2)
			items[at] = items[(at - 1) / 2];
	} else {
		if (set == RARE_MARKS)
			excerpt_demote(excerpt, items);
		free((char *)items->mark.fields);
		for (size_t child; (child = 2 * at + 1) < marks->count; at = child) {
			child += child + 1 < marks->count &&
				 items[child + 1].rank < items[child].rank;
			if (items[child].rank >= kept.rank)
				break;
			items[at] = items[child];
		}
	}
	items[at] = kept;
}

void excerpt_demote(struct excerpt *excerpt, struct kept_mark *kept)
{
	struct kept_mark copy = *kept;

	if (!has_room(excerpt, kept->own_set, kept->own_rank))
		return;
	copy.rank = kept->own_rank;
	keep(excerpt, kept->own_set, copy);
	kept->mark.fields = NULL;
}

static enum mark_set set_of(const struct mark_type *type)
{
	switch (type->kind) {
	case MARK_EVENT:
		return strncmp(type->name, "libc:", strlen("libc:")) ? PROGRAM_EVENT_MARKS :
								       LIBC_EVENT_MARKS;
	case MARK_LOSS:
		return LOSS_MARKS;
	case MARK_STATE:
		return STATE_MARKS;
	case MARK_SAMPLE:
		return SAMPLE_MARKS;
	default:
		return SPAN_MARKS;
	}
}

static uint64_t rank_of(const struct mark *mark, uint64_t seen)
{
	switch (mark->type.kind) {
	case MARK_UNFINISHED:
		return UINT64_MAX;
	case MARK_LOSS:
		return (uint64_t)mark->level;
	case MARK_SPAN:
	case MARK_STATE:
		return mark->duration;
	default: /* Multiples of the golden ratio spread the sample evenly. */
		return seen * UINT64_C(0x9e3779b97f4a7c15);
	}
}

/* The first few of each name, and the first from each stack, so that a report's row finds one. */
static uint64_t rarity_of(struct excerpt *excerpt, const struct mark_type *type)
{
	uint64_t of_name, of_stack;

	if (type->kind > MARK_EVENT)
		return 0;
	of_name = ++*DICTIONARY_GET(&excerpt->counts, uint64_t, KEY(type->name));
	of_stack = type->stack ? ++*DICTIONARY_GET(&excerpt->counts, uint64_t, KEY(type->name),
						   KEY(type->stack)) :
				 0;
	if (type->kind == MARK_EVENT && of_name <= RARE_EVENTS)
		return UINT64_MAX - of_name;
	return of_name <= RARE_SPANS ? UINT64_MAX - RARE_EVENTS - of_name : of_stack == 1;
}

static void take_mark(struct timeline *timeline, struct mark *mark)
{
	struct excerpt *excerpt = timeline->context;
	enum mark_set own_set = set_of(&mark->type), set = RARE_MARKS;
	uint64_t own_rank, rank;

	if (mark->type.kind != MARK_STATE && !excerpt->analysis->is_past_end)
		count_in_period(excerpt, mark->type.lane, mark->level);
	if (mark->type.kind == MARK_LEVEL)
		return;
	own_rank = rank_of(mark, excerpt->sets[own_set].seen++);
	rank = rarity_of(excerpt, &mark->type);
	if (!rank || !has_room(excerpt, set, rank)) {
		set = own_set;
		rank = own_rank;
	}
	if (!has_room(excerpt, set, rank))
		return;
	timeline_describe(timeline, mark, MAX_FIELDS_LENGTH);
	mark->fields = mark->fields ? xstrdup(mark->fields) : NULL;
	keep(excerpt, set, (struct kept_mark){ rank, own_set, own_rank, *mark });
}

static int classify(const struct event_class *class)
{
	(void)class;
	return 0;
}

static void start(void *state)
{
	struct excerpt *excerpt = state;
	struct timeline *timeline = timeline_add(excerpt->analysis);

	timeline->sink = take_mark;
	timeline->context = excerpt;
}

static void free_excerpt(void *state)
{
	struct excerpt *excerpt = state;

	for (struct kept_marks *marks = excerpt->sets; marks < excerpt->sets + MARK_SETS; marks++) {
		for (size_t i = 0; i < marks->count; i++)
			free((char *)marks->items[i].mark.fields);
		free(marks->items);
	}
	FOR_EACH_VALUE(struct periods, periods, &excerpt->periods)
		map_free(&periods->all);
	dictionary_free(&excerpt->periods);
	dictionary_free(&excerpt->counts);
}

struct excerpt *excerpt_add(struct analysis *analysis)
{
	static const struct analyzer analyzer = {
		.size = sizeof(struct excerpt),
		.classify = classify,
		.start = start,
		.free = free_excerpt,
	};

	return analysis_add(analysis, &analyzer);
}
