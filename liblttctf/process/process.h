/* The runtime's state for the whole process: the control file, and a buffer file to write to. */
#ifndef LTTCTF_PROCESS_PROCESS_H
#define LTTCTF_PROCESS_PROCESS_H

#include "liblttctf/buffer/buffer-file.h"
#include "liblttctf/buffer/lock.h"
#include "liblttctf/process/settings.h"
#include "liblttctf/shared/rules.h"

struct lttctf_process {
	struct lttctf_settings settings;
	struct lttctf_control *control; /* NULL if this process cannot be traced */
	struct lttctf_file *file; /* its own, or the one that it inherited */
	struct lttctf_owner identity;
	uint64_t idle_generation; /* sites compare their state with it while `control` is NULL */
	bool is_attached; /* tracing began after the program had started */
	bool stays_attached; /* see LTTCTF_BUFFER_STAYS_ATTACHED */
	bool is_stopped; /* `control` is then private memory that has no rules */
};

extern struct lttctf_process lttctf_process __attribute__((visibility("hidden")));

/* Starts the runtime, unless that is done. Fails only when called from within that start. */
bool lttctf_process_start(void);

/* Takes the process lock. It first starts the runtime, or sets up a forked child, if need be. */
bool lttctf_process_lock(struct lttctf_lock_guard *guard);

/* The generation of a stopped runtime, which no control file reaches. */
#define LTTCTF_STOPPED_GENERATION (-LTTCTF_GENERATION_STEP)

/*
 * Lets go of the control file, the buffer file and the rings, while other threads may be writing.
 * It and the next two need lttctf_lock(), and are for the shim.
 */
void lttctf_process_stop(void);

/*
 * Starts a stopped or idle runtime with the present settings. Returns 0 or a negative errno value.
 * The caller must then make all sites stale. If it cannot reach them all, the control file must get
 * a new address, so that the old generation can be changed instead.
 */
int lttctf_process_restart(bool reuses_address);

/* Whether the path leads to the directory that the runtime started in. */
bool lttctf_process_uses_rundir(const char *path);

/* Call it when the process may have entered another time namespace. */
void lttctf_process_align_clock(void);

/* Returns a descriptor of the runtime directory, or a negative errno value. */
int lttctf_process_open_rundir(void);

/* Takes its rules from that one now, where later children make their files too. Needs the lock. */
bool lttctf_process_change_rundir(const char *path, int rundir);

/* Returns an identity for a child that shares this process's buffer file. Needs the lock. */
struct lttctf_owner lttctf_process_add_child(void);

/* The runtime must have started. */
struct lttctf_process_id lttctf_process_get_id(void);

/* Whether the session at this index scans the process. If so, `session` has its settings. */
bool lttctf_process_is_scanned_by(unsigned int index, struct lttctf_session_settings *session);

/* The header of its buffer file, for use without the lock. May return NULL. */
struct lttctf_buffer_header *lttctf_process_header(void);

/* Counts an event that reached no ring, for each session in the mask. */
void lttctf_process_count_lost(uint32_t sessions);

#endif
