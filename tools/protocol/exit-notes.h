/*
 * How the processes that `lttctf record` reaps have ended. It notes each in the runtime directory
 * before it reaps it, because after that the kernel may no longer tell the daemon.
 */
#ifndef LTTCTF_PROTOCOL_EXIT_NOTES_H
#define LTTCTF_PROTOCOL_EXIT_NOTES_H

#include <stdint.h>

/* `status` is as wait() gives it. A note may replace an old one of another process. */
void exit_notes_add(const char *rundir, int32_t pid, int status);

/* Returns the status of the process, if it ended after `since_ns` and has a note; or else -1. */
int exit_notes_find(int rundir, int32_t pid, uint64_t since_ns);

#endif
