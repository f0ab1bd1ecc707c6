/* Serves the guest directories that the runtime directory has records of. Collector thread only. */
#ifndef LTTCTF_SESSIOND_COLLECTOR_GUESTS_H
#define LTTCTF_SESSIOND_COLLECTOR_GUESTS_H

#include "tools/sessiond/collector/state.h"

/* Takes in the guests whose records have appeared, and tells the sessions of any that fail. */
void guests_update(struct collector *collector);

/* Takes in one. Returns NULL, or a message for the caller to free. */
char *guests_add(struct collector *collector, const struct lttctf_guest_record *record,
		 const char *name);

/* Copies our control file's sessions and rules to every guest. */
void guests_publish(struct collector *collector);

/* Tells the session of the guests that cannot be served in full. */
void guests_report_to(const struct collector *collector, struct session *session);

/* Gives up the guests that nothing needs any more. It must not be called during a walk. */
void guests_remove_unused(struct collector *collector);

/* A lasting guest stays when no session is left. */
void guests_set_lasting(struct collector *collector, struct guest *guest, bool is_lasting);

/* Call it after a detach. A lasting guest goes on lasting only if it still has an attachment. */
void guests_end_detached(struct collector *collector);

/* The daemon is ending. If it leaves sessions on hold, it leaves their guests too. */
void guests_close(struct collector *collector);

#endif
