#include "tools/sessiond/drain/checkpoint.h"

struct checkpoint {
	uint64_t position;
	uint64_t unshown_lost;
	uint64_t unshown_overwritten;
	struct drain_progress done;
};

_Static_assert(sizeof(struct checkpoint) <= sizeof((struct lttctf_ring){ 0 }.checkpoint),
	       "the checkpoint does not fit");

void checkpoint_begin(struct drain *drain)
{
	const struct family *family = drain->family;

	if (family->store->undo)
		undo_begin(family->store->undo, family->file, drain->ring, family->session->index,
			   &family->session->state->totals);
}

void checkpoint_commit(struct drain *drain, uint64_t position)
{
	struct checkpoint checkpoint = { .position = position, .done = drain->done };
	const struct trace_stream *stream = drain->stream;
	struct undo *undo = drain->family->store->undo;

	if (!undo)
		return;
	if (stream) {
		checkpoint.unshown_lost = stream->file.info.discarded - stream->discarded_stored;
		checkpoint.unshown_overwritten =
			stream->file.info.overwritten - stream->overwritten_stored;
	}
	memcpy(drain->reader.shared->checkpoint, &checkpoint, sizeof(checkpoint));
	undo_end(undo);
}

struct counts checkpoint_restore(struct drain *drain)
{
	const struct lttctf_ring *shared = drain->reader.shared;
	struct checkpoint checkpoint;

	memcpy(&checkpoint, shared->checkpoint, sizeof(checkpoint));
	if (checkpoint.position % sizeof(uint64_t) || checkpoint.position > shared->committed ||
	    checkpoint.unshown_lost > MOST_PLAUSIBLE_LOSSES ||
	    checkpoint.unshown_overwritten > MOST_PLAUSIBLE_LOSSES)
		return (struct counts){ .causes = LOSS_DAMAGE };
	drain->reader.position = checkpoint.position;
	drain->done = checkpoint.done;
	/* The last daemon may not have got to this, and a full ring brings no further slice. */
	ring_reader_release(&drain->reader);
	return (struct counts){ .lost = checkpoint.unshown_lost,
				.overwritten = checkpoint.unshown_overwritten };
}
