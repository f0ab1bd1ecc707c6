#include "tools/analysis/analyzers/stages.h"

#include <sys/param.h>

/* One that began earlier is of a former request with this key, unless this one began inside it. */
static bool works_for(const struct span_state *stage, const struct span_state *request)
{
	return stage->class->span.is_stage && span_key(stage) == span_key(request) &&
	       (stage->request >= request->request || stage->thread == request->thread);
}

static void add_stage(struct stages *stages, struct histories *histories,
		      const struct span_state *stage, int64_t end)
{
	const struct activity activity = { DOING_STAGE, .target = stage->label->text };
	struct track *track = &stages->track;
	struct segment *last = track_last(track);

	if (track->count == MAX_STAGES) {
		*last = (struct segment){ last->begin, MAX(last->end, end),
					  .activity = histories->plain[DOING_FURTHER_STAGES] };
		return;
	}
	track->items = xgrow(track->items, &track->capacity, track->count + 1, sizeof(*last));
	track->items[track->count++] =
		(struct segment){ stage->begin, end, activity_of(histories, activity),
				  history_of(histories, stage->thread) };
}

void stages_add(struct map *all, struct histories *histories, const struct span_state *stage,
		int64_t end)
{
	const struct open_request *newest = span_find_request(
		&histories->analysis->pairer, &stage->thread->open, span_key(stage));

	for (const struct open_request *open = newest; open; open = open->same_key) {
		const struct span_state *request = (const struct span_state *)open->span;
		struct stages *stages;

		if (!request->is_counted || !works_for(stage, request))
			continue;
		stages = map_get(all, request->request);
		stages->are_shared |= newest->same_key != NULL;
		add_stage(stages, histories, stage, end);
	}
}

struct stages stages_take(struct map *all, const struct span_state *request)
{
	struct stages *found = map_find(all, request->request);
	struct stages stages = found ? *found : (struct stages){ 0 };

	if (found)
		map_remove(all, found);
	return stages;
}

void stages_add_open(struct stages *stages, struct histories *histories,
		     const struct span_state *request, int64_t end)
{
	struct thread **thread;

	MAP_FOR_EACH(thread, &request->thread->process->threads) {
		const struct span_state *spans = (*thread)->open.spans;
		struct span_state **detached;

		for (size_t i = 0; i < (*thread)->open.depth; i++) {
			if (works_for(&spans[i], request))
				add_stage(stages, histories, &spans[i], end);
		}
		MAP_FOR_EACH(detached, &(*thread)->open.detached) {
			if (works_for(*detached, request))
				add_stage(stages, histories, *detached, end);
		}
	}
}

static int compare_beginnings(const void *left, const void *right)
{
	const struct segment *one = left;
	const struct segment *other = right;

	if (one->begin != other->begin)
		return one->begin < other->begin ? -1 : 1;
	return (one->end < other->end) - (one->end > other->end);
}

/* The thread that takes the request next says, by what it does meanwhile, why it has to wait. */
static struct segment wait_before(struct histories *histories, const struct segment *next,
				  struct history *ender)
{
	if (!next)
		return (struct segment){ .activity = histories->plain[DOING_AFTER_STAGES],
					 .other = ender };
	return (struct segment){ .activity = activity_of(
					 histories,
					 (struct activity){ DOING_QUEUE,
							    .target = next->activity->target }),
				 .other = next->other };
}

void stages_explain(struct stages *stages, struct cause_builder *builder, int64_t begin,
		    int64_t end, struct history *ender)
{
	const size_t count = stages->track.count;
	struct segment *items = stages->track.items;
	size_t open = 0; /* those that have begun, which are moved to the front */
	size_t next = 0;

	if (!count)
		return causes_add_wait(
			builder, NULL,
			(struct segment){ begin, end,
					  .activity = builder->histories->plain[DOING_NO_STAGE] });
	qsort(items, count, sizeof(*items), compare_beginnings);
	while (begin < end) {
		struct segment piece;

		while (next < count && items[next].begin <= begin)
			items[open++] = items[next++];
		while (open && items[open - 1].end <= begin)
			open--;
		piece = open ? items[open - 1] :
			       wait_before(builder->histories, next < count ? &items[next] : NULL,
					   ender);
		piece.begin = begin;
		piece.end = MIN(open ? MIN(piece.end, end) : end,
				next < count ? items[next].begin : end);
		causes_add_wait(builder, NULL, piece);
		begin = piece.end;
	}
}
