/* Runs a program as a shell would, passes signals on to it, and waits for all its descendants. */
#ifndef LTTCTF_CTL_LAUNCH_LAUNCH_H
#define LTTCTF_CTL_LAUNCH_LAUNCH_H

#include "tools/ctl/client/scanner.h"
#include "tools/ctl/launch/subreaper.h"

struct outcome {
	bool has_run;
	int exit_status; /* as a shell would give it */
	int signal_number; /* that ended it, or 0 */
	pid_t pid;
};

/* A shell prints no message when one of these ends a program, and neither do we. */
static inline bool is_ordinary_end(int signal_number)
{
	return signal_number == SIGINT || signal_number == SIGPIPE;
}

/* Call this first. From then on no signal ends this process before it has cleaned up. */
void launch_block_signals(struct signal_state *program_signals);

/* Restarts the daemon if that dies while the program runs. Unless `duration_ns` is 0, it returns
 * after that long and leaves the program running. */
struct outcome launch(const char *path, char **argv, const struct signal_state *program_signals,
		      struct connection *daemon, struct scanner *scanner, uint64_t duration_ns);

#endif
