/* Stores the segments of a track, and joins the tracks of a thread so that nothing counts twice. */
#include <sys/param.h>

#include "tools/analysis/analyzers/history.h"

void track_add(struct histories *histories, struct track *track, struct segment segment)
{
	struct segment *last = track_last(track);

	if (last && segment.begin < last->end)
		segment.begin = last->end;
	if (segment.end <= segment.begin)
		return;
	if (last && last->end == segment.begin && last->activity == segment.activity &&
	    last->other == segment.other && segment.end != INT64_MAX) {
		last->end = segment.end;
		return;
	}
	track->items = xgrow(track->items, &track->capacity, track->count + 1, sizeof(segment));
	track->items[track->count++] = segment;
	histories->added++;
}

void track_trim(struct track *track, int64_t time)
{
	struct track kept = { 0 };
	size_t gone = 0;

	while (gone < track->count && track->items[gone].end <= time)
		gone++;
	if (!gone)
		return;
	kept.count = track->count - gone;
	if (kept.count) {
		kept.items = xgrow(NULL, &kept.capacity, kept.count, sizeof(*kept.items));
		memcpy(kept.items, track->items + gone, kept.count * sizeof(*kept.items));
	}
	free(track->items);
	*track = kept;
}

struct track_reader track_read(const struct track *track, int64_t end)
{
	size_t low = 0;

	for (size_t high = track->count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (track->items[middle].begin < end)
			low = middle + 1;
		else
			high = middle;
	}
	return (struct track_reader){ track->items, low };
}

const struct segment *track_before(struct track_reader *reader, int64_t *begin, int64_t end)
{
	const struct segment *segment;

	while (reader->left && reader->items[reader->left - 1].begin >= end)
		reader->left--;
	if (!reader->left)
		return NULL;
	segment = &reader->items[reader->left - 1];
	*begin = MAX(*begin, segment->end < end ? segment->end : segment->begin);
	return segment->end < end ? NULL : segment;
}

struct piece_reader pieces_read(struct histories *histories, const struct history *history,
				int64_t begin, int64_t end)
{
	struct piece_reader reader = { histories, .begin = begin, .end = end };

	for (int i = 0; i < TRACKS; i++)
		reader.tracks[i] = track_read(&history->tracks[i], end);
	return reader;
}

static bool is_poll(const struct activity *activity)
{
	return activity->type == DOING_NET_EVENTS || activity->type == DOING_EVENTS;
}

/* A call says most, unless it is vague or the thread lacked a processor. */
static const struct segment *most_telling(const struct segment *call, const struct segment *state)
{
	if (!call || !state)
		return call ?: state;
	if (state->activity->type == DOING_RUNNABLE)
		return state;
	if (call->activity->type > LAST_VAGUE_ACTIVITY || state->activity->type == DOING_LOST ||
	    (state->activity->type == DOING_BLOCKED && !state->activity->call))
		return call;
	return state;
}

bool pieces_next(struct piece_reader *reader, struct piece *piece)
{
	const struct activity *const *plain = reader->histories->plain;
	const struct segment *call, *state, *reply, *best;
	int64_t begin = reader->begin;
	int64_t end = reader->end;

	if (end <= begin)
		return false;
	call = track_before(&reader->tracks[TRACK_CALLS], &begin, end);
	state = track_before(&reader->tracks[TRACK_STATES], &begin, end);
	best = most_telling(call, state);
	reply = best && best == call && is_poll(call->activity) ?
			track_before(&reader->tracks[TRACK_REPLIES], &begin, end) :
			NULL;
	/* The request may have been sent before the shim was attached. */
	if (!reply && state && best == call && is_poll(call->activity) &&
	    state->activity->type == DOING_REPLY)
		best = state;
	reader->end = begin;
	*piece = (struct piece){ begin, end, .activity = plain[DOING_UNSEEN] };
	if (!best)
		return true;
	piece->activity = (reply ?: best)->activity;
	piece->other = (reply ?: best)->other;
	piece->stack = piece->activity->stack;
	piece->wait_begin = best->begin;
	piece->wait_end = best->end;
	piece->ends_stall = (call && call->activity->ends_stall) || best->activity->ends_stall;
	if (!state)
		return true;
	if (call && piece->activity->type == DOING_RUNNABLE && call->activity->call)
		piece->delayed = call->activity;
	piece->is_running = state->activity->type == DOING_RUNNING;
	piece->stack = piece->stack ?: state->activity->stack;
	if (!piece->other && piece->activity->type == state->activity->type)
		piece->other = state->other;
	if (piece->is_running && best->activity->idleness == IDLE) {
		piece->activity = plain[DOING_POLLING];
		piece->other = NULL;
	}
	return true;
}
