/*
 * A command's wait for the daemon, or for a shell command that the daemon runs. A long wait is
 * announced. It ends at a signal, or when nothing has moved for LTTCTF_WAIT_LIMIT, and says why.
 */
#ifndef LTTCTF_CTL_CLIENT_WAIT_H
#define LTTCTF_CTL_CLIENT_WAIT_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Starts as { 0 }. Whoever waits must ask several times a second whether to go on. */
struct wait {
	uint64_t asked_ns; /* when that was last asked */
	uint64_t total_ns;
	uint64_t stalled_ns;
	uint64_t progress;
	bool is_announced;
};

/* Returns false, and says why, if LTTCTF_WAIT_LIMIT is set to something that is no time. */
bool wait_limit_is_valid(void);

/* These return false once the wait is given up. The pid is 0 if it is unknown. */
bool wait_for_daemon(struct wait *wait, pid_t daemon);
/* `progress` is any number that changes when the command gets further. */
bool wait_for_command(struct wait *wait, const char *command, uint64_t progress);

/* Sleeps before the next try: briefly at first, and longer as the wait goes on. */
void wait_pause(const struct wait *wait);

#endif
