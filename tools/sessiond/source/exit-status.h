/* Asks the kernel how a process that is not our child has ended. */
#ifndef LTTCTF_SESSIOND_SOURCE_EXIT_STATUS_H
#define LTTCTF_SESSIOND_SOURCE_EXIT_STATUS_H

#include <stdbool.h>

#include "liblttctf/shared/layout.h"

struct exit_watch {
	int32_t pid;
	int pidfd; /* -1 unless it is watched; the owner closes it */
	bool was_gone; /* it ended before it could be watched */
};

/* The pid may be of another namespace, so it is believed only if its process maps the file. */
void exit_status_watch(struct exit_watch *exit_watch, int32_t pid, const char *buffer_name);

bool exit_status_has_ended(const struct exit_watch *exit_watch);

/* Returns the signal that killed it, 0 if it exited or still runs, or -1 if that is unknown. */
int exit_status_signal(const struct exit_watch *exit_watch);

#endif
