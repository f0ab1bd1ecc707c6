/* Which runtime directory a running process uses, and whether a daemon of ours reaches it there. */
#ifndef LTTCTF_PROTOCOL_MAPPED_RUNDIR_H
#define LTTCTF_PROTOCOL_MAPPED_RUNDIR_H

#include "liblttctf/shared/guest.h"

/*
 * Describes the directory whose control file the process maps, as a guest's record would. Returns
 * false if there is none, or if it has been deleted.
 */
bool rundir_mapped_by(int32_t pid, struct lttctf_guest_record *mapped);

/* The same, but only if that is the runtime directory at the path, or one of its guests. */
bool rundir_reaches(const char *rundir, int32_t pid, struct lttctf_guest_record *mapped);

/* Returns the runtime directory of ours whose daemon reaches the process, to be freed; or NULL. */
char *rundir_serving(int32_t pid);

#endif
