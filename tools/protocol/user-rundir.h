/* The runtime directory of this user's named sessions, as a traced program would choose it. */
#ifndef LTTCTF_PROTOCOL_USER_RUNDIR_H
#define LTTCTF_PROTOCOL_USER_RUNDIR_H

#include <stdbool.h>

/* The path is absolute, and must not be freed. */
const char *user_rundir_path(void);

/* Makes it if it is missing. Returns a descriptor, or prints the reason and returns -1. */
int user_rundir_open(void);

bool rundir_has_daemon(int rundir);

/* Whether the daemon is root's, which is tracing a program of ours and answers no command. */
bool rundir_is_borrowed(int rundir);

/* Whether a daemon has saved any session there. */
bool rundir_has_sessions(int rundir);

/* Whether it has sessions or buffer files. */
bool rundir_may_hold_events(const char *path);

#endif
