#include "tools/view/answers.h"

#include <sys/param.h>

/* In pixels: marks or blocks this narrow and this near join a crowd, until it is this wide. */
#define NARROW 3
#define NEAR 2
#define CROWD_WIDTH 24
/* Only marks that overlap can be more than this, and the rest of those make one crowd. */
#define MAX_MARKS_OF_TRACK 4096

struct crowd {
	struct page *page;
	const struct window *window;
	double pixel_ns;
	struct mark_block sum;
	struct mark first;
	struct buffer fields; /* of the first */
	size_t added;
};

static void add_level(struct page *page, const struct mark_block *sum)
{
	json_open_array(&page->json, NULL);
	json_add_number(&page->json, NULL, sum->longest->type.lane->number - 1);
	page_add_time(page, NULL, sum->begin);
	json_add_signed(&page->json, NULL, sum->end - sum->begin);
	json_add_real(&page->json, NULL, sum->highest);
	json_add_real(&page->json, NULL, sum->last);
	json_close_array(&page->json);
}

static void end_crowd(struct crowd *crowd)
{
	const struct mark_block *sum = &crowd->sum;
	struct mark mark = crowd->first;

	if (!sum->count)
		return;
	if (sum->count > 1) {
		mark = (struct mark){ sum->longest->type, sum->begin,
				      .duration = sum->end - sum->begin };
		mark.type.stack = NULL;
		mark.type.path = NULL;
	}
	if (sum->longest->type.kind == MARK_LEVEL)
		add_level(crowd->page, sum);
	else
		page_add_mark(crowd->page, &mark, sum->count);
	crowd->sum.count = 0;
	crowd->added++;
}

static bool is_narrow(const struct crowd *crowd, const struct mark_block *block)
{
	return (double)(block->end - block->begin) < NARROW * crowd->pixel_ns;
}

static bool can_join(const struct crowd *crowd, const struct mark_block *block)
{
	const struct mark_block *sum = &crowd->sum;
	double width = block->longest->type.kind == MARK_LEVEL ? NEAR : CROWD_WIDTH;

	if (!sum->count || crowd->added >= MAX_MARKS_OF_TRACK)
		return sum->count;
	return is_narrow(crowd, block) && (sum->count > 1 || is_narrow(crowd, sum)) &&
	       (double)(block->begin - sum->end) < NEAR * crowd->pixel_ns &&
	       (double)(MAX(block->end, sum->end) - MIN(block->begin, sum->begin)) <
		       width * crowd->pixel_ns;
}

/* `mark` is the block's only one, or NULL. */
static void gather(struct crowd *crowd, const struct mark_block *block, const struct mark *mark)
{
	struct mark_block *sum = &crowd->sum;

	if (can_join(crowd, block) && sum->count < UINT32_MAX - block->count) {
		sum->begin = MIN(sum->begin, block->begin);
		sum->end = MAX(sum->end, block->end);
		sum->count += block->count;
		sum->highest = MAX(sum->highest, block->highest);
		sum->last = block->last;
		sum->longest = block->longest_ns > sum->longest_ns ? block->longest : sum->longest;
		sum->longest_ns = MAX(sum->longest_ns, block->longest_ns);
		return;
	}
	end_crowd(crowd);
	*sum = *block;
	if (mark && mark->fields) {
		crowd->first = *mark;
		crowd->fields.size = 0;
		buffer_add(&crowd->fields, mark->fields, strlen(mark->fields) + 1);
		crowd->first.fields = crowd->fields.data;
	}
}

/* A level from before the window still holds in it, so the latest of those is kept. */
static void skip(struct crowd *crowd, const struct mark_block *block)
{
	if (block->longest->type.kind == MARK_LEVEL && block->end < crowd->window->from) {
		crowd->sum = *block;
		crowd->sum.highest = block->last;
	}
}

static bool overlaps(const struct mark_block *block, int64_t from, int64_t to)
{
	return block->end >= from && block->begin <= to;
}

static void add_block(struct crowd *crowd, struct mark_index *index, const struct mark_block *block)
{
	struct mark_reader reader;

	if (!overlaps(block, crowd->window->from, crowd->window->to))
		return skip(crowd, block);
	if (block->count > 1 && is_narrow(crowd, block))
		return gather(crowd, block, NULL);
	for (reader = mark_index_read(index, block); mark_reader_next(&reader);) {
		const struct mark *mark = &reader.mark;
		struct mark_block one = {
			mark->time,  (int64_t)(mark->time + mark->duration),
			.count = 1,  mark->duration,
			reader.type, mark->level,
			mark->level,
		};

		if (overlaps(&one, crowd->window->from, crowd->window->to))
			gather(crowd, &one, mark);
		else
			skip(crowd, &one);
	}
}

static void add_tracks(struct page *page, struct mark_index *index, const struct window *window,
		       bool of_levels)
{
	struct crowd crowd = { page, window,
			       .pixel_ns = (double)(window->to - window->from) /
					   (double)window->pixels };

	json_open_array(&page->json, of_levels ? "levels" : "marks");
	FOR_EACH_VALUE(const struct mark_track, track, &index->tracks) {
		size_t lane = track->lane->number - 1;

		if ((track->kind == MARK_LEVEL) != of_levels || lane < window->first_lane ||
		    lane > window->last_lane)
			continue;
		crowd.added = 0;
		for (size_t i = 0; i < track->count; i++)
			add_block(&crowd, index, &track->blocks[i]);
		end_crowd(&crowd);
	}
	json_close_array(&page->json);
	free(crowd.fields.data);
}

void answer_marks(struct page *page, struct mark_index *index, const struct window *window)
{
	add_tracks(page, index, window, false);
	add_tracks(page, index, window, true);
}

static void weigh_block(struct mark_index *index, const struct mark_block *block, int64_t from,
			int64_t to)
{
	for (struct mark_reader reader = mark_index_read(index, block);
	     mark_reader_next(&reader);) {
		const struct mark *mark = &reader.mark;
		int64_t ns =
			MIN(to, (int64_t)(mark->time + mark->duration)) - MAX(from, mark->time);

		if (ns >= 0)
			reader.type->scratch += mark->type.kind == MARK_SAMPLE ? 1 : ns;
	}
}

enum weight_list { SAMPLES, SPANS, WAITS };

static void add_weights(struct page *page, const struct mark_index *index, const char *key,
			enum weight_list list)
{
	json_open_array(&page->json, key);
	FOR_EACH_VALUE(const struct indexed_type, known, &index->types) {
		const struct mark_type *type = &known->type;
		const bool belongs[] = { type->kind == MARK_SAMPLE, type->path,
					 type->is_lock_wait };

		if (!known->scratch || !belongs[list])
			continue;
		json_open_array(&page->json, NULL);
		json_add_number(&page->json, NULL,
				list == SPANS ? page_path(page, type->path) :
						page_stack(page, type->stack));
		json_add_number(&page->json, NULL, known->scratch);
		json_close_array(&page->json);
	}
	json_close_array(&page->json);
}

void answer_weights(struct page *page, struct mark_index *index, int64_t from, int64_t to)
{
	FOR_EACH_VALUE(struct indexed_type, type, &index->types)
		type->scratch = 0;
	FOR_EACH_VALUE(const struct mark_track, track, &index->tracks) {
		if (track->kind != MARK_SPAN && track->kind != MARK_SAMPLE)
			continue;
		for (size_t i = 0; i < track->count; i++) {
			if (overlaps(&track->blocks[i], from, to))
				weigh_block(index, &track->blocks[i], from, to);
		}
	}
	add_weights(page, index, "samples", SAMPLES);
	add_weights(page, index, "spans", SPANS);
	add_weights(page, index, "waits", WAITS);
}
