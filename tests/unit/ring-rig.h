/* A ring's real writer and real reader, with a check of every byte that passes between them. */
#ifndef TESTS_UNIT_RING_RIG_H
#define TESTS_UNIT_RING_RIG_H

#include "liblttctf/buffer/ring.h"
#include "tools/sessiond/source/ring-reader.h"

struct rig {
	struct buffer_file file;
	struct file_checks checks;
	struct lttctf_ring shared;
	struct lttctf_doorbell doorbell;
	struct lttctf_owner owner;

	/* Events are numbered by attempt, so a gap shows what became of those in between. */
	struct lttctf_ring_writer writer;
	uint64_t attempts;
	uint64_t refused;

	struct ring_reader reader;
	uint64_t next_number;
	uint64_t events_passed; /* read or overwritten */
	uint64_t read;
	uint64_t overwritten;
	uint64_t wraps;
};

/* Only the first `memory` bytes of the ring can be backed, as on a full tmpfs. */
void rig_open(struct rig *rig, const struct lttctf_session_settings *settings, size_t memory);
void rig_close(struct rig *rig);

/* Makes no assertion, so any one thread may call it. */
bool rig_write(struct rig *rig, size_t size);

void rig_read(struct rig *rig, bool full_sub_buffers_only, uint64_t max_slices);

/* Reads the rest, and checks that each attempt was read, refused or overwritten. */
void rig_finish(struct rig *rig);

#endif
