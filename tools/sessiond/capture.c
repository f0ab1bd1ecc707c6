#include "tools/sessiond/capture.h"

/* Beyond this, what has been copied is stored before the next ring is. */
#define MOST_COPIED_BYTES ((uint64_t)256 << 20)
#define TRIES_WHEN_LAPPED 8

struct copies {
	struct copy {
		struct drain *drain;
		struct chunk chunk;
	} * items;
	size_t count;
	size_t capacity;
	uint64_t bytes;
};

/* Returns false if the writer overwrote the newest events before they were copied. */
static bool copy_round(struct copies *copies, struct drain *drain)
{
	struct ring_reader reader = drain->reader;
	bool has_events = ring_reader_begin(&reader, false);

	drain->reader.end = reader.end;
	drain->reader.is_confused = reader.is_confused;
	while (has_events && reader.position < reader.end) {
		struct chunk chunk = { .data = must_have(malloc(reader.sub_buffer_size)) };

		if (!ring_reader_next(&reader, &chunk)) {
			free(chunk.data);
			break;
		}
		copies->items = xgrow(copies->items, &copies->capacity, copies->count + 1,
				      sizeof(struct copy));
		copies->items[copies->count++] = (struct copy){ drain, chunk };
		copies->bytes += chunk.size;
	}
	return !has_events || reader.position >= reader.end;
}

static void store_copies(struct copies *copies, struct drain_workspace *workspace)
{
	for (size_t i = 0; i < copies->count; i++) {
		struct chunk *chunk = &copies->items[i].chunk;
		struct drain *drain = copies->items[i].drain;

		/* Unless the writer left this part of the lap out. */
		if (chunk->position >= drain->reader.position) {
			chunk->overwritten_bytes = chunk->position - drain->reader.position;
			drain->reader.position = chunk->position + chunk->size;
			drain_store_chunk(drain, workspace, chunk);
		}
		free(chunk->data);
	}
	free(copies->items);
	*copies = (struct copies){ 0 };
}

void capture_family(struct family *family, struct drain_workspace *workspace)
{
	struct copies copies = { 0 };

	for (struct drain *drain = family->drains; drain; drain = drain->next) {
		for (int try = 0; try < TRIES_WHEN_LAPPED; try++) {
			if (copy_round(&copies, drain))
				break;
		}
		if (copies.bytes > MOST_COPIED_BYTES)
			store_copies(&copies, workspace);
	}
	store_copies(&copies, workspace);
}
