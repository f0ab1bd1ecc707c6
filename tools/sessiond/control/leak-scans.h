/* The daemon's part in `record --scan`: it names the processes, and stores what was found. */
#ifndef LTTCTF_SESSIOND_CONTROL_LEAK_SCANS_H
#define LTTCTF_SESSIOND_CONTROL_LEAK_SCANS_H

#include "tools/sessiond/collector/state.h"

/* Adds a section with a `pid` and an `image` for each living process with the shim, or just `pid`.
 */
void leak_scans_list(struct collector *collector, struct session *session, int32_t pid,
		     struct pairs *reply);

/* The request has an `image`, the `ns` of its scan, and either one `heap` or a closing `note`. */
void leak_scans_store(struct collector *collector, struct session *session,
		      const struct pairs *request);

#endif
