/*
 * Makes the storing of a packet and the advance of its ring one step, whenever the daemon is
 * killed. What will change is first noted in shared memory, and the next daemon puts it back.
 *
 *	undo_begin(); ... undo_note_append(); write the packet; update the checkpoint; undo_end();
 */
#ifndef LTTCTF_SESSIOND_STORE_UNDO_H
#define LTTCTF_SESSIOND_STORE_UNDO_H

#include <limits.h>

#include "liblttctf/shared/rundir.h"
#include "tools/sessiond/source/buffer-file.h"
#include "tools/sessiond/store/totals.h"

/* This stands in for a ring, in a step that counts the losses of threads without one. */
#define UNDO_NO_RING UINT32_MAX

struct undo {
	_Atomic uint32_t pending; /* whether the ring, the stream or both must be restored */

	uint32_t ring;
	char buffer_name[LTTCTF_FILE_NAME_SIZE];
	unsigned char checkpoint[sizeof((struct lttctf_ring){ 0 }.checkpoint)];
	uint32_t session_index;
	struct totals totals;

	uint64_t stream_length;
	char stream_path[PATH_MAX + 2 * NAME_MAX];
};

void undo_begin(struct undo *undo, const struct buffer_file *file, uint32_t ring,
		unsigned int session_index, const struct totals *totals);
void undo_end(struct undo *undo);

/* These two go around a write. Outside a step, they make just that write whole or absent. */
void undo_note_append(struct undo *undo, const char *directory, const char *path, uint64_t length);
void undo_after_append(struct undo *undo);

/* Restores the files. Returns whether the caller must restore `totals` too, before undo_end(). */
bool undo_roll_back(struct undo *undo, int rundir);

#endif
