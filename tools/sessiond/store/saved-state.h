/*
 * What the next daemon needs if this one is killed. What changes often is in a mapped file of the
 * runtime directory. Each session's settings are in a file beside it.
 */
#ifndef LTTCTF_SESSIOND_STORE_SAVED_STATE_H
#define LTTCTF_SESSIOND_STORE_SAVED_STATE_H

#include "tools/common/pairs.h"
#include "tools/sessiond/store/calibration.h"
#include "tools/sessiond/store/process-count.h"
#include "tools/sessiond/store/undo.h"

enum session_kind {
	SESSION_NAMED,
	SESSION_RECORDING, /* of `lttctf record`: every process gets a trace */
	SESSION_WATCH, /* lasts as long as its client */
	SESSION_TEMPORARY, /* of `record -p`, in a daemon that others use too */
};

enum session_phase { PHASE_STOPPED, PHASE_RUNNING, PHASE_CLOSING };

enum snapshot_cause {
	SNAPSHOT_NONE,
	SNAPSHOT_OF_PROGRAM,
	SNAPSHOT_OF_TRIGGER,
	SNAPSHOT_OF_CRASH,
	SNAPSHOT_OF_SHUTDOWN,
};

struct session_state {
	uint64_t id; /* set last; 0 marks a free slot */
	uint32_t kind;
	uint32_t phase;
	bool was_ever_started;
	uint64_t created_ns;
	uint64_t stop_at_ns; /* or 0 */
	struct calibration calibration;
	struct totals totals;
	uint64_t bytes_before_chunk;
	_Atomic uint32_t pending_snapshot; /* the cause of a snapshot that is not yet finished */
	/* See session/parts.h. The collector raises the first, and the control thread the rest. */
	_Atomic uint64_t parts_finished;
	uint64_t parts_handled;
	uint64_t parts_removed;
};

struct saved_state {
	uint64_t format;
	uint64_t current_id; /* of the session that commands act on */
	struct session_state sessions[LTTCTF_MAX_SESSIONS];
	struct undo undo;
	/* The first release's file ends here, so what follows must be valid as zeros. */
	struct process_count process_counts[LTTCTF_MAX_SESSIONS];
};

/* Undoes the step that a killed daemon was in. Returns NULL and sets errno on failure. */
struct saved_state *saved_state_open(int rundir);
void saved_state_close(struct saved_state *saved);

/* These behave as pairs_file_store() and pairs_file_load() do. */
int saved_state_store_settings(int rundir, unsigned int index, const struct pairs *settings);
struct pairs saved_state_load_settings(int rundir, unsigned int index);

void saved_state_remove(struct saved_state *saved, int rundir, unsigned int index);

#endif
