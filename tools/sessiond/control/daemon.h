/* Opens and closes what the daemon owns: its lock, shared files and collector thread. */
#ifndef LTTCTF_SESSIOND_CONTROL_DAEMON_H
#define LTTCTF_SESSIOND_CONTROL_DAEMON_H

#include "tools/sessiond/collector/collector.h"

struct daemon {
	const char *rundir_path;
	int rundir;
	int lock;
	bool is_private; /* it serves one command, and ends with it */
	bool is_on_demand; /* it ends when it has no session and no client */
	bool is_redundant; /* another daemon has the lock */
	bool is_ending;
	bool has_left_sessions; /* it was closed with some on hold */
	ino_t control_inode;
	struct lttctf_control *control;
	struct saved_state *saved;
	struct collector *collector;
	bool is_discovering;
	uint64_t hold_retry_ns; /* when to try the sessions on hold again */
	struct pairs pending_notices; /* they go into the next reply */
};

/* Returns NULL, or a message for the caller to free. Close the daemon either way. */
char *daemon_open(struct daemon *daemon, const char *rundir_path, bool is_private);

/* Starts collecting buffer files, and removing those of ended processes. Resume sessions first. */
void daemon_discover(struct daemon *daemon);

/* Whether something has deleted the control file, so that no new program or command can find us. */
bool daemon_is_unreachable(const struct daemon *daemon);

void daemon_close(struct daemon *daemon);

#endif
