/*
 * Reaches guest directories (liblttctf/shared/guest.h), which are in the hands of their owners. No
 * link is followed, no file is opened that is not the owner's, and what is made or removed is made
 * or removed with the owner's rights.
 */
#ifndef LTTCTF_PROTOCOL_GUEST_RUNDIR_H
#define LTTCTF_PROTOCOL_GUEST_RUNDIR_H

#include <string.h>
#include <sys/types.h>

#include "liblttctf/shared/guest.h"

/* No more of a guest directory's entries are looked at. */
#define MAX_GUEST_FILES 8192

/* These return a descriptor or a negative errno value. The first takes the process's own view. */
int open_directory_of_process(int32_t pid, const char *path);
int guest_rundir_open(const struct lttctf_guest_record *record);
int guest_rundir_open_file(int guest, uid_t uid, const char *name);

/* Whether the process finds the record's directory at its path. */
bool guest_rundir_is_seen_by(const struct lttctf_guest_record *record, int32_t pid);

/* Returns false if there were too many entries. */
bool guest_rundir_list(int guest, void (*take)(const char *name, void *context), void *context);

static inline bool is_guest_record(const char *name)
{
	return !strncmp(name, LTTCTF_GUEST_RECORD_PREFIX, strlen(LTTCTF_GUEST_RECORD_PREFIX));
}

/* Calls `take` for each record in the runtime directory, until it returns true. Returns that. */
bool guest_records_find(const char *rundir,
			bool (*take)(const struct lttctf_guest_record *record, void *context),
			void *context);

/* Removes the directory with its files, unless it is borrowed. */
void guest_rundir_remove(int guest, const struct lttctf_guest_record *record);

/* Gives this thread the user's rights to files, if it can. Call the second either way. */
bool act_as_user(uid_t uid, gid_t gid);
void act_as_self(void);

#endif
