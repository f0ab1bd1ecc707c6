/* Runs a program as a shell would, passes signals on to it, and waits for all its descendants. */
#ifndef LTTCTF_CTL_LAUNCH_H
#define LTTCTF_CTL_LAUNCH_H

#include "tools/ctl/reaper.h"

struct outcome {
	bool has_run;
	int exit_status; /* as a shell would give it */
};

/* Call first. From then on no signal ends us before we have tidied up. */
void launch_hold_signals(struct inheritance *inheritance);

struct outcome launch(const char *path, char **argv, const struct inheritance *inheritance);

#endif
