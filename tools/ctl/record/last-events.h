/* After a crash under `record --flight`: shows on standard error what each thread did last. */
#ifndef LTTCTF_CTL_RECORD_LAST_EVENTS_H
#define LTTCTF_CTL_RECORD_LAST_EVENTS_H

#include "tools/common/pairs.h"
#include "tools/ctl/launch/launch.h"

/* `reply` is the daemon's last word on the session. */
void last_events_show(const struct pairs *reply, const char *program,
		      const struct outcome *outcome);

#endif
