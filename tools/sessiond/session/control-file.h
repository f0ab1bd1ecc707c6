/* The daemon's side of the control file. It publishes the rules, and waits for the doorbell. */
#ifndef LTTCTF_SESSIOND_SESSION_CONTROL_FILE_H
#define LTTCTF_SESSIOND_SESSION_CONTROL_FILE_H

#include "tools/sessiond/session/session.h"

/* On failure returns NULL and sets errno. EPROTO means that the file is of another version. */
struct lttctf_control *control_file_open(int rundir);
void control_file_close(struct lttctf_control *control);

/* Whether the rules would fit with every session running. */
bool control_file_has_room(const struct session_table *table);

/* When it returns, every tracepoint that is reached obeys these sessions' rules. */
void control_file_publish(struct lttctf_control *control, const struct session_table *table);

/* Sleeps until the doorbell rings, unless `wakeups` already differs from `seen`. */
void doorbell_wait(struct lttctf_doorbell *doorbell, uint32_t seen, uint64_t timeout_ns);

#endif
