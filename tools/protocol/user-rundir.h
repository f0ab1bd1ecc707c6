/* The runtime directory of this user's named sessions, as a traced program would choose it. */
#ifndef LTTCTF_PROTOCOL_USER_RUNDIR_H
#define LTTCTF_PROTOCOL_USER_RUNDIR_H

#include <stdbool.h>

/* Absolute, and static. */
const char *user_rundir_path(void);

/* Makes it if need be. Returns a descriptor, or -1 once the failure has been explained. */
int user_rundir_open(void);

bool rundir_has_daemon(int rundir);

/* Whether a daemon has kept any session there. */
bool rundir_has_sessions(int rundir);

/* Whether it has sessions or buffer files. */
bool rundir_may_hold_events(const char *path);

#endif
