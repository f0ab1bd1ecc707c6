/* Asks the kernel how a process that is not our child has ended. */
#ifndef LTTCTF_SESSIOND_SOURCE_EXIT_STATUS_H
#define LTTCTF_SESSIOND_SOURCE_EXIT_STATUS_H

#include <stdbool.h>

#include "liblttctf/shared/layout.h"

struct fate {
	int32_t pid;
	int pidfd; /* -1 unless it is watched; the owner closes it */
	bool was_gone; /* before it could be watched */
};

/* The pid may be of another namespace, so it is believed only if its process maps the file. */
void fate_watch(struct fate *fate, int32_t pid, const char *buffer_name);

bool fate_has_ended(const struct fate *fate);

/* The signal that killed it; 0 if it exited or lives on; -1 if the kernel does not say. */
int fate_signal(const struct fate *fate);

#endif
