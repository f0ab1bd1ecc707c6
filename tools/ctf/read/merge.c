#include "tools/ctf/read/merge.h"

#define TOTAL_WINDOW_BYTES (16 << 20)
#define MIN_WINDOW 1024
/* With more streams than this, each is open only during a read. */
#define MAX_OPEN_FILES 16

/* Ties keep the order of the files, so that the output is always the same. */
static inline bool comes_before(const struct ctf_stream *one, const struct ctf_stream *other)
{
	return one->item.time != other->item.time ? one->item.time < other->item.time : one < other;
}

static inline void sift_down(struct ctf_merge *merge, size_t at)
{
	struct ctf_stream **heap = merge->heap;
	struct ctf_stream *stream = heap[at];

	for (size_t child; (child = 2 * at + 1) < merge->count; at = child) {
		child += child + 1 < merge->count && comes_before(heap[child + 1], heap[child]);
		if (comes_before(stream, heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = stream;
}

/* Returns false, having closed the stream, if it has nothing more in the range. */
static inline bool advance(struct ctf_merge *merge, struct ctf_stream *stream)
{
	const struct ctf_item *item = ctf_stream_peek(stream);

	if (item->kind != CTF_ITEM_END && item->time <= merge->range.end)
		return true;
	/* A loss is reported after the gap that it left, which may begin within the range. */
	if (item->kind == CTF_ITEM_LOSS && stream->loss_begin_time < merge->range.end) {
		stream->item.time = merge->range.end;
		return true;
	}
	merge->bytes_finished += stream->packet.file.size;
	ctf_stream_close(stream);
	return false;
}

void ctf_merge_start(struct ctf_merge *merge, const struct ctf_trace_set *set,
		     struct ctf_range range)
{
	size_t window = TOTAL_WINDOW_BYTES / (set->stream_count + 1);

	*merge = (struct ctf_merge){ .set = set, .range = range };
	merge->streams = xcalloc(set->stream_count, sizeof(*merge->streams));
	merge->heap = xcalloc(set->stream_count, sizeof(void *));
	for (size_t i = 0; i < set->count; i++) {
		for (size_t j = 0; set->traces[i]->metadata && j < set->traces[i]->file_count;
		     j++) {
			struct ctf_stream *stream = &merge->streams[merge->count];

			ctf_stream_open(stream, set->traces[i], j, &merge->pool);
			if (window < stream->window_size)
				stream->window_size = window > MIN_WINDOW ? window : MIN_WINDOW;
			stream->packet.file.may_stay_open = merge->count < MAX_OPEN_FILES;
			if (range.begin != INT64_MIN)
				ctf_stream_seek(stream, range.begin);
			if (advance(merge, stream))
				merge->heap[merge->count++] = stream;
		}
	}
	for (size_t i = merge->count / 2; i--;)
		sift_down(merge, i);
}

void ctf_merge_free(struct ctf_merge *merge)
{
	for (size_t i = 0; i < merge->count; i++)
		ctf_stream_close(merge->heap[i]);
	free(merge->pool.values);
	free(merge->streams);
	free(merge->heap);
}

const struct ctf_item *ctf_merge_next(struct ctf_merge *merge)
{
	while (merge->next_trace < merge->set->count) {
		const struct ctf_trace *trace = merge->set->traces[merge->next_trace++];

		merge->item = (struct ctf_item){ CTF_ITEM_FAULT, trace, .time = INT64_MIN };
		merge->item.pid = merge->item.tid = -1;
		merge->item.fault = trace->fault;
		if (trace->fault.message)
			return &merge->item;
	}
	while (merge->count) {
		const struct ctf_item *item;

		if (merge->top_was_returned && !advance(merge, merge->heap[0]))
			merge->heap[0] = merge->heap[--merge->count];
		if (!merge->count)
			break;
		sift_down(merge, 0);
		merge->top_was_returned = true;
		item = ctf_stream_consume(merge->heap[0]);
		if (item->time >= merge->range.begin || item->kind == CTF_ITEM_FAULT)
			return item;
	}
	return NULL;
}

static inline bool is_due(const struct ctf_item *item, uint64_t until)
{
	return item->kind != CTF_ITEM_END &&
	       (item->cycles <= until || item->kind == CTF_ITEM_FAULT);
}

void ctf_merge_add(struct ctf_merge *merge, struct ctf_stream *stream, uint64_t until)
{
	size_t at = merge->count;

	/* Any other item is one that was found last time, and was not yet due. */
	if (stream->item.kind == CTF_ITEM_END)
		ctf_stream_peek(stream);
	if (!is_due(&stream->item, until))
		return;
	merge->heap = xgrow(merge->heap, &merge->capacity, ++merge->count, sizeof(void *));
	for (; at && comes_before(stream, merge->heap[(at - 1) / 2]); at = (at - 1) / 2)
		merge->heap[at] = merge->heap[(at - 1) / 2];
	merge->heap[at] = stream;
}

const struct ctf_item *ctf_merge_next_until(struct ctf_merge *merge, uint64_t until)
{
	if (merge->top_was_returned && !is_due(ctf_stream_peek(merge->heap[0]), until))
		merge->heap[0] = merge->heap[--merge->count];
	merge->top_was_returned = merge->count;
	if (!merge->count)
		return NULL;
	sift_down(merge, 0);
	return ctf_stream_consume(merge->heap[0]);
}

uint64_t ctf_merge_progress(const struct ctf_merge *merge)
{
	uint64_t bytes = merge->bytes_finished;

	for (size_t i = 0; i < merge->count; i++)
		bytes += ctf_stream_progress(merge->heap[i]);
	return bytes;
}

int64_t ctf_first_time(const struct ctf_trace_set *set)
{
	const struct ctf_item *item;
	struct ctf_merge merge;
	int64_t time;

	ctf_merge_start(&merge, set, CTF_ALL_TIME);
	do {
		item = ctf_merge_next(&merge);
	} while (item && item->kind != CTF_ITEM_EVENT);
	time = item ? item->time : 0;
	ctf_merge_free(&merge);
	return time;
}
