/*
 * A guest directory (liblttctf/shared/guest.h) that the daemon serves. Its owner can do anything
 * to it, so the control file is only written, and its doorbell read, through a guarded mapping.
 */
#ifndef LTTCTF_SESSIOND_SOURCE_GUEST_H
#define LTTCTF_SESSIOND_SOURCE_GUEST_H

#include "liblttctf/shared/guest.h"
#include "tools/common/map.h"
#include "tools/sessiond/source/fault-guard.h"

struct guest {
	struct lttctf_guest_record record;
	char name[LTTCTF_FILE_NAME_SIZE]; /* of the record */
	unsigned int number; /* from 1; it differs from those of the other guests */
	int directory;
	int lock; /* of a borrowed directory, which keeps its owner's daemon out; or -1 */
	struct guarded_mapping control;
	bool has_other_clock;
	uint64_t session_of_calls; /* the id of the one whose table of --call it has */

	/* See ids.h. */
	bool has_own_pids;
	int pid_namespace; /* or -1 */
	struct map pids; /* from its pids to ours */
	struct map own_pids; /* the reverse, for the pids in rules */

	/* The process table's. */
	int makers;
	int watch;
	_Atomic size_t file_count;
	atomic_bool has_too_many_files;
	uint64_t used_ns; /* when it last had a file, or was admitted */
	uint32_t wakeups_seen;
};

/* Returns NULL and sets errno on failure. EBUSY means that its owner's daemon is using it. */
struct guest *guest_open(const struct lttctf_guest_record *record, const char *name);
void guest_close(struct guest *guest); /* it may be NULL */

struct short_name {
	char text[LTTCTF_FILE_NAME_SIZE];
};

/*
 * We know a guest's buffer file as ENTRY@UID-NUMBER, so that it cannot take another's name. The
 * name is empty if the entry is none that a runtime would make. The second gives the entry back.
 */
struct short_name guest_file_name(const struct guest *guest, const char *entry);
struct short_name entry_of_file(const char *name);

/* Opens the guest that has the file of this name. Returns NULL if there is none. */
struct guest *guest_open_for_file(int rundir, const char *name);

/* Guards the mapping on this thread, until guest_release_control(). */
struct lttctf_control *guest_use_control(struct guest *guest);
void guest_release_control(void);

#endif
