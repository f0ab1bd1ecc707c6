/*
 * Which events a session has chosen, and when. Its history is a list of periods, each of which
 * lasts until the next. A period is the pairs `period` (a serial number from 1), `ticks`, and then
 * the settings of its rules, of which a stopped session has none. The latest periods are kept, also
 * in the runtime directory for the next daemon.
 */
#ifndef LTTCTF_SESSIOND_SESSION_HISTORY_H
#define LTTCTF_SESSIOND_SESSION_HISTORY_H

#include "tools/sessiond/session/session.h"

#define PERIOD_HEAD_PAIRS 2

/* Call it before the rules are published. It begins a period if they have changed, and says so. */
bool history_update(struct session *session, int rundir);

/* Notes that nothing is left of what the present chunk had recorded. */
void history_clear(struct session *session, int rundir);

#endif
