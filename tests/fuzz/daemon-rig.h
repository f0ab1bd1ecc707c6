/* A daemon inside the fuzzer, which writes only to scratch directories and runs no command. */
#ifndef LTTCTF_TESTS_FUZZ_DAEMON_RIG_H
#define LTTCTF_TESTS_FUZZ_DAEMON_RIG_H

#include "tools/sessiond/control/daemon.h"

struct rig {
	struct daemon daemon;
	char *rundir;
	char *output;
};

void rig_open(struct rig *rig);

/* Takes over the request. Any directory that it names is replaced by the rig's. */
void rig_ask(struct rig *rig, struct pairs request);

/* Shuts the daemon down, after it has recovered what it finds if it has no session yet. */
void rig_close(struct rig *rig);

#endif
