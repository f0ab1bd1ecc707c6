/* The control thread's state, and a session's way from start to finish. */
#ifndef LTTCTF_SESSIOND_DAEMON_H
#define LTTCTF_SESSIOND_DAEMON_H

#include "tools/sessiond/discovery.h"

struct daemon {
	int rundir;
	struct lttctf_control *control;
	struct collector *collector;
	struct discovery discovery;
	struct session_options options;
	struct session *session; /* NULL unless one is running */
};

/* These two return NULL, or a message for the caller to free. */
char *daemon_open(struct daemon *daemon, const char *rundir_path);
char *daemon_start_session(struct daemon *daemon);

/* Turns tracing off and stores all that was emitted. The session is then the caller's to free. */
struct session *daemon_finish_session(struct daemon *daemon);

void daemon_close(struct daemon *daemon);

#endif
