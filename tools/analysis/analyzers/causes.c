#include "tools/analysis/analyzers/causes.h"

#include <sys/param.h>

/* A child's end may be recorded this much after it has woken its parent. */
#define CHILD_END_SLACK_NS 20000000
/* Its first event may come this much after its fork. */
#define CHILD_START_SLACK_NS 200000000

/* The latest comes first. */
struct summary {
	struct summary *next;
	int64_t begin;
	int64_t end;
	struct cause_tree tree;
};

/* How much of a summary belongs under a cause. Many short waits may each want a little of it. */
struct share {
	uint32_t parent;
	const struct summary *summary;
	uint64_t ns;
};

static void add_thread(struct cause_builder *builder, uint32_t parent,
		       const struct history *history, int64_t begin, int64_t end);

static uint32_t append(struct cause_builder *builder, struct cause cause)
{
	struct cause_tree *tree = &builder->tree;

	tree->causes = xgrow(tree->causes, &builder->capacity, tree->count + 1, sizeof(cause));
	tree->causes[tree->count] = cause;
	return (uint32_t)tree->count++;
}

static struct cause *root_of(struct cause_builder *builder)
{
	if (!builder->tree.count)
		append(builder, (struct cause){ 0 });
	return builder->tree.causes;
}

/* The locks that one line of code takes are one cause, unless they have names. */
static uint32_t *index_of(struct cause_builder *builder, const struct cause *cause)
{
	const struct activity *activity = cause->activity;
	uint64_t place = (uint64_t)cause->parent << 32 | cause->role;

	if (cause->role != CAUSE_PART)
		return DICTIONARY_GET(&builder->indexes, uint32_t, place, KEY(cause->who));
	if (!activity->is_anonymous || !activity->stack)
		return DICTIONARY_GET(&builder->indexes, uint32_t, place, KEY(activity));
	return DICTIONARY_GET(&builder->indexes, uint32_t,
			      place | activity->type << 16 | activity->idleness << 8,
			      KEY(activity->stack));
}

/* Returns the index of the cause that it was added to. */
static uint32_t add_cause(struct cause_builder *builder, struct cause more)
{
	uint32_t *index = index_of(builder, &more);
	struct cause *cause;

	if (!*index) {
		more.depth = builder->tree.causes[more.parent].depth + 1;
		return *index = append(builder, more);
	}
	cause = &builder->tree.causes[*index];
	cause->has_several |=
		more.has_several ||
		(more.role == CAUSE_PART && (more.activity->lock != cause->activity->lock ||
					     more.activity->target != cause->activity->target));
	cause->ns += more.ns;
	cause->running_ns += more.running_ns;
	if (more.longest_ns > cause->longest_ns) {
		cause->longest_ns = more.longest_ns;
		cause->activity = more.activity;
		cause->stack = more.stack ?: cause->stack;
	}
	return *index;
}

static void spend(struct cause_builder *builder, uint64_t steps)
{
	builder->allowance -= MIN(builder->allowance, steps);
}

static void follow(struct cause_builder *builder, uint32_t wait, const struct history *other,
		   int64_t begin, int64_t end)
{
	size_t depth = builder->tree.causes[wait].depth;

	if (depth > MAX_CAUSE_DEPTH)
		return;
	for (size_t i = 0; i < depth; i++) {
		if (builder->path[i] == other)
			return;
	}
	add_thread(builder, wait, other, MAX(begin, other->begin), MIN(end, other->end));
}

static void follow_holder(struct cause_builder *builder, uint32_t wait, struct history *holder,
			  int64_t begin, int64_t end)
{
	add_cause(builder, (struct cause){ wait, CAUSE_HOLDER, .who = holder, .ns = end - begin });
	spend(builder, 1);
	if (builder->allowance)
		follow(builder, wait, holder, begin, end);
	else
		builder->tree.doubts |= CAUSES_UNFOLLOWED;
}

/* A poll's word for the owner counts only where the lock's own events name none. */
static void follow_lock(struct cause_builder *builder, uint32_t wait, const struct piece *piece)
{
	const struct track *track =
		DICTIONARY_FIND(&builder->histories->turns, KEY(piece->activity->lock));
	struct track_reader turns = track_read(track ?: &(struct track){ 0 }, piece->end);

	for (int64_t end = piece->end, begin; end > piece->begin; end = begin) {
		const struct segment *turn;

		if (!builder->allowance && end < piece->end) {
			builder->tree.doubts |= CAUSES_UNFOLLOWED;
			return;
		}
		begin = piece->begin;
		turn = track_before(&turns, &begin, end);
		if (turn || piece->other)
			follow_holder(builder, wait, turn ? turn->other : piece->other, begin, end);
		else if (track)
			add_cause(builder,
				  (struct cause){ wait,
						  .activity =
							  builder->histories->plain[DOING_HANDOVER],
						  .ns = end - begin });
	}
}

static bool is_for_child(const struct history *history, const struct piece *piece)
{
	const struct activity *activity = piece->activity;

	if (activity->type == DOING_JOIN || activity->type == DOING_CHILD)
		return true;
	return activity->may_await_child && !history->process->is_server &&
	       history->process->has_children &&
	       (!piece->other || history_is_child_of(piece->other, history));
}

/* `later` is the child that the next wait was for. Its start may have had to wait for this one. */
static struct history *child_that_ended(const struct history *history, const struct piece *piece,
					const struct history *later)
{
	int64_t end = MIN(piece->wait_end, INT64_MAX - 2 * CHILD_END_SLACK_NS);

	if (piece->other || piece->activity->type == DOING_JOIN)
		return piece->other;
	if (later && later->begin > end && piece->activity->type != DOING_CHILD)
		end = later->begin;
	return history_ended_child(history, piece->wait_begin, end) ?:
		       history_ended_child(history, end, end + CHILD_END_SLACK_NS);
}

/*
 * Of children that run side by side, the last to end is what the parent waited for, since it began.
 * So the waits are read backwards, and `*critical` keeps them until its start. This may shorten the
 * piece, and returns NULL if it was for no child.
 */
static struct history *critical_child(const struct history *history, struct piece *piece,
				      struct history **critical)
{
	bool is_join = piece->activity->type == DOING_JOIN;
	bool is_certain = is_join || piece->activity->type == DOING_CHILD;
	struct history *own = child_that_ended(history, piece, *critical);
	struct history *child = *critical;

	if (!child || child->begin >= piece->wait_end ||
	    is_join != (child->process == history->process) || (own && own->end > child->end) ||
	    (!own && child->end <= piece->begin))
		child = own;
	if (!child)
		return NULL;
	*critical = child;
	if (is_certain)
		return child;
	/* A wait that may be for anything is for a child only while that lives. */
	if (piece->end - CHILD_END_SLACK_NS > child->end) {
		piece->begin = MAX(piece->begin, child->end);
		return NULL;
	}
	if (child->begin - CHILD_START_SLACK_NS <= piece->wait_begin)
		return child;
	if (child->begin >= piece->end)
		return NULL;
	piece->begin = MAX(piece->begin, child->begin);
	return child;
}

static void add_piece(struct cause_builder *builder, uint32_t parent, const struct piece *piece,
		      struct history *child)
{
	const struct activity *activity = piece->activity;
	uint64_t ns = piece->end - piece->begin;
	uint32_t index = add_cause(builder, (struct cause){
						    parent,
						    child ? CAUSE_CHILD : CAUSE_PART,
						    .activity = activity,
						    .who = child,
						    .ns = ns,
						    .running_ns = piece->is_running ? ns : 0,
						    .longest_ns = ns,
						    .stack = piece->stack,
					    });

	if (piece->delayed)
		add_cause(builder, (struct cause){ index, .activity = piece->delayed, .ns = ns });
	if (builder->follows_only_work && !parent && (child || activity->idleness))
		return;
	if (child)
		follow(builder, index, child, piece->begin, piece->end);
	else if (activity->type == DOING_LOCK)
		follow_lock(builder, index, piece);
	else if (piece->other && activity->type > LAST_VAGUE_ACTIVITY)
		follow_holder(builder, index, piece->other, piece->begin, piece->end);
}

/* The samples inside a call are left out, since the call has all of that time. */
static void add_samples(struct cause_builder *builder, uint32_t parent, const struct piece *piece,
			struct track_reader *samples)
{
	const struct activity *activity = piece->activity;
	uint32_t running = 0;

	for (; samples->left && samples->items[samples->left - 1].begin >= piece->begin;
	     samples->left--) {
		const struct segment *sample = &samples->items[samples->left - 1];

		spend(builder, 1);
		if (activity->type != DOING_RUNNING && activity->type > LAST_VAGUE_ACTIVITY)
			continue;
		running =
			running ?:
				  add_cause(builder, (struct cause){ parent, .activity = activity });
		add_cause(builder, (struct cause){ running, .activity = sample->activity,
						   .ns = sample->end - sample->begin });
	}
}

static void add_shares(struct cause_builder *builder, uint32_t parent,
		       const struct history *history, int64_t begin, int64_t end)
{
	for (const struct summary *at = history->summaries; at; at = at->next) {
		struct share *share;

		if (at->end <= begin || at->begin >= end)
			continue;
		share = DICTIONARY_GET(&builder->shares, struct share, parent, KEY(at));
		*share = (struct share){ parent, at,
					 share->ns + MIN(end, at->end) - MAX(begin, at->begin) };
	}
}

static void add_thread(struct cause_builder *builder, uint32_t parent,
		       const struct history *history, int64_t begin, int64_t end)
{
	struct piece_reader reader = pieces_read(builder->histories, history,
						 MAX(begin, history->summarized_until), end);
	struct history *critical = NULL;
	struct piece piece;

	builder->path[builder->tree.causes[parent].depth] = history;
	while (pieces_next(&reader, &piece)) {
		struct history *child = is_for_child(history, &piece) ?
						critical_child(history, &piece, &critical) :
						NULL;

		reader.end = piece.begin;
		spend(builder, 1);
		add_piece(builder, parent, &piece, child);
		add_samples(builder, parent, &piece, &reader.tracks[TRACK_SAMPLES]);
	}
	if (begin < MIN(end, history->summarized_until))
		add_shares(builder, parent, history, begin, end);
}

void causes_add(struct cause_builder *builder, const struct history *history, int64_t begin,
		int64_t end)
{
	root_of(builder)->ns += end > begin ? end - begin : 0;
	add_thread(builder, 0, history, begin, end);
}

void causes_add_wait(struct cause_builder *builder, const struct history *history,
		     struct segment wait)
{
	if (wait.end <= wait.begin)
		return;
	root_of(builder)->ns += wait.end - wait.begin;
	builder->path[0] = history;
	add_piece(builder, 0,
		  &(struct piece){ wait.begin, wait.end, wait.activity, wait.other,
				   .stack = wait.activity->stack },
		  NULL);
}

static void add_summary(struct cause_builder *builder, const struct share *share)
{
	const struct cause_tree *tree = &share->summary->tree;
	uint64_t whole = share->summary->end - share->summary->begin;
	uint32_t *places = xcalloc(tree->count, sizeof(*places));
	size_t depth = builder->tree.causes[share->parent].depth;

	builder->tree.doubts |=
		tree->doubts | (share->ns < whole - whole / 100 ? CAUSES_PRORATED : 0);
	places[0] = share->parent;
	for (size_t i = 1; i < tree->count; i++) {
		struct cause cause = tree->causes[i];

		if (depth + cause.depth > MAX_CAUSE_DEPTH + 2)
			continue;
		cause.parent = places[cause.parent];
		cause.ns = (__uint128_t)cause.ns * share->ns / whole;
		cause.running_ns = (__uint128_t)cause.running_ns * share->ns / whole;
		places[i] = add_cause(builder, cause);
	}
	free(places);
}

struct cause_tree causes_finish(struct cause_builder *builder)
{
	struct cause_tree tree;

	root_of(builder);
	FOR_EACH_VALUE(const struct share, share, &builder->shares)
		add_summary(builder, share);
	dictionary_free(&builder->shares);
	dictionary_free(&builder->indexes);
	tree = builder->tree;
	tree.causes = must_have(reallocarray(tree.causes, tree.count, sizeof(*tree.causes)));
	builder->tree = (struct cause_tree){ 0 };
	builder->capacity = 0;
	return tree;
}

struct summary *summaries_make(struct cause_builder *builder, const struct history *history,
			       const int64_t *marks, size_t mark_count, int64_t end)
{
	int64_t begin = MAX(history->begin, builder->histories->analysis->begin);
	struct summary *latest = NULL;

	for (size_t i = 0; i <= mark_count; i++) {
		int64_t until = i < mark_count ? MIN(marks[i], end) : end;
		struct summary *summary;

		if (until <= begin)
			continue;
		causes_add(builder, history, begin, until);
		summary = xcalloc(1, sizeof(*summary));
		*summary = (struct summary){ latest, begin, until, causes_finish(builder) };
		latest = summary;
		begin = until;
	}
	return latest;
}

void summaries_replace(struct history *history, struct summary *summaries)
{
	for (struct summary *next, *old = history->summaries; old; old = next) {
		next = old->next;
		free(old->tree.causes);
		free(old);
	}
	history->summaries = summaries;
	history->summarized_until = summaries ? summaries->end : INT64_MIN;
}
