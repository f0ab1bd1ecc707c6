/* What a daemon holds in its runtime directory. */
#ifndef LTTCTF_SESSIOND_CONTROL_DAEMON_H
#define LTTCTF_SESSIOND_CONTROL_DAEMON_H

#include "tools/sessiond/collector/collector.h"
#include "tools/sessiond/control/discovery.h"

struct daemon {
	const char *rundir_path;
	int rundir;
	int lock;
	bool is_private; /* serves one command, and ends with it */
	bool is_redundant; /* another has the lock */
	bool is_ending;
	ino_t control_inode;
	struct lttctf_control *control;
	struct saved_state *saved;
	struct collector *collector;
	struct discovery discovery;
	bool is_discovering;
	struct pairs pending_notices; /* notices for the next reply */
};

/* Returns NULL, or a message for the caller to free. Close the daemon either way. */
char *daemon_open(struct daemon *daemon, const char *rundir_path, bool is_private);

/* From now on files are collected, and those of ended processes removed. Resume sessions first. */
void daemon_discover(struct daemon *daemon);

/* Whether something has deleted the control file, so that no new program or command can find us. */
bool daemon_is_unreachable(const struct daemon *daemon);

void daemon_close(struct daemon *daemon);

#endif
