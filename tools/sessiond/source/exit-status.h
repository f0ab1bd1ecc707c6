/* Asks the kernel when and how a process that is not our child has ended. */
#ifndef LTTCTF_SESSIOND_SOURCE_EXIT_STATUS_H
#define LTTCTF_SESSIOND_SOURCE_EXIT_STATUS_H

#include "tools/sessiond/source/buffer-file.h"

/* These stand in for a status. A process that runs on has left its buffer file by an exec. */
enum { EXIT_STATUS_UNKNOWN = -1, EXIT_STATUS_RUNS_ON = -2 };

struct exit_watch {
	int32_t pid;
	int pidfd; /* -1 unless it is watched; the owner closes it */
	bool was_gone; /* no process had the pid when the watch began */
	bool is_checked; /* exit_watch_update() has made sure that it is the right process */
	bool has_ended;
	int status; /* once it has ended: as wait() gives it, or one of the two above */
	uint64_t alive_ns; /* the latest time at which it is known to have run, or 0 */
};

/* Call it at once, since the kernel forgets a process that nobody watches. `pidfd` may be -1. */
struct exit_watch exit_watch_start(int32_t pid, int pidfd);

/* Looks whether the process, which writes to the file, has ended. */
void exit_watch_update(struct exit_watch *watch, const struct buffer_file *file,
		       bool has_no_writer);

/* It must have ended. Returns the signal that killed it, 0 if none did, or -1 if unknown. */
int exit_watch_signal(const struct exit_watch *watch);

#endif
