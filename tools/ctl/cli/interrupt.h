/* Defers the signals that ask a command to end, so that it can finish or undo its output. */
#ifndef LTTCTF_CTL_CLI_INTERRUPT_H
#define LTTCTF_CTL_CLI_INTERRUPT_H

#include <stdbool.h>

/* Blocks SIGHUP, SIGINT, SIGQUIT and SIGTERM until the command has returned. */
void interrupt_defer(void);

/* Whether one has come. This also works for `record`, which blocks them itself. */
bool interrupt_is_pending(void);

/* The same, but it also discards them, so that a later wait is not cut short by the same one. */
bool interrupt_take(void);

/* Waits until there is input. Returns false if a deferred signal comes first. */
bool interrupt_await_input(int fd);

/* If a signal was deferred, the process now ends by it. */
void interrupt_deliver(void);

#endif
