#include "tools/sessiond/drain/flight-copy.h"

/* Once this much is copied, it is stored before the next ring is copied. */
#define MAX_COPIED_BYTES ((uint64_t)256 << 20)
#define TRIES_WHEN_LAPPED 8

struct copies {
	struct copy {
		struct drain *drain;
		struct slice slice;
	} * items;
	size_t count;
	size_t capacity;
	uint64_t bytes;
};

/* Returns false if the writer overwrote the newest events before they were copied. */
static bool copy_ring(struct copies *copies, struct drain *drain)
{
	struct ring_reader reader = drain->reader;
	bool has_events = ring_reader_begin(&reader, false);

	drain->reader.end = reader.end;
	drain->reader.has_invalid_position = reader.has_invalid_position;
	while (has_events && reader.position < reader.end) {
		struct slice slice = { .data = must_have(malloc(reader.sub_buffer_size)) };

		if (!ring_reader_next(&reader, &slice)) {
			free(slice.data);
			break;
		}
		copies->items = xgrow(copies->items, &copies->capacity, copies->count + 1,
				      sizeof(struct copy));
		copies->items[copies->count++] = (struct copy){ drain, slice };
		copies->bytes += slice.size;
	}
	return !has_events || reader.position >= reader.end;
}

static void store_copies(struct copies *copies, struct drain_scratch *scratch)
{
	for (size_t i = 0; i < copies->count; i++) {
		struct slice *slice = &copies->items[i].slice;
		struct drain *drain = copies->items[i].drain;

		/* Skip the part of a lap that follows a WRAP record. */
		if (slice->position >= drain->reader.position) {
			slice->overwritten_bytes = slice->position - drain->reader.position;
			drain->reader.position = slice->position + slice->size;
			drain_store_slice(drain, scratch, slice);
		}
		free(slice->data);
	}
	free(copies->items);
	*copies = (struct copies){ 0 };
}

void flight_copy_and_store(struct subscription *subscription, struct drain_scratch *scratch)
{
	struct copies copies = { 0 };

	FOR_EACH_DRAIN(drain, subscription) {
		for (int try = 0; try < TRIES_WHEN_LAPPED; try++) {
			if (copy_ring(&copies, drain))
				break;
		}
		if (copies.bytes > MAX_COPIED_BYTES)
			store_copies(&copies, scratch);
	}
	store_copies(&copies, scratch);
}
