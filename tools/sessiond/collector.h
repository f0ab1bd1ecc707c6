/*
 * The thread that drains every process's rings. The control thread hands it processes through an
 * RCU hash table, sessions through an RCU pointer and requests through a wait-free queue, so
 * neither thread ever waits for a lock that the other holds.
 */
#ifndef LTTCTF_SESSIOND_COLLECTOR_H
#define LTTCTF_SESSIOND_COLLECTOR_H

#include "tools/sessiond/session.h"

struct collector;

/* Registers the calling thread, which makes all other calls, with RCU. Sets errno on failure. */
struct collector *collector_start(int rundir, struct lttctf_doorbell *doorbell);
void collector_stop(struct collector *collector);

/* Returns once the collector has let go of the previous table. */
void collector_set_sessions(struct collector *collector, const struct session_table *table);

/* Tells of a buffer file that may be new, or whose process may have ended. */
void collector_notice_file(struct collector *collector, const char *name, bool may_have_ended);

/* Returns once all that is committed is stored, every trace closed, and every file removed. */
void collector_finish_all(struct collector *collector);

#endif
