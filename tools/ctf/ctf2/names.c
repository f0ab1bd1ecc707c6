#include "tools/ctf/ctf2/names.h"

#include <stddef.h>

const char *const ctf2_origins[] = {
	"packet-header",
	"packet-context",
	"event-record-header",
	"event-record-common-context",
	"event-record-specific-context",
	"event-record-payload",
	NULL,
};

const char *const ctf2_roles[] = {
	"event-record-class-id",
	"default-clock-timestamp",
	"packet-end-default-clock-timestamp",
	"packet-content-length",
	"packet-total-length",
	"packet-sequence-number",
	"discarded-event-record-counter-snapshot",
	"packet-magic-number",
	"metadata-stream-uuid",
	"data-stream-class-id",
	"data-stream-id",
	NULL,
};

const char *const ctf2_log_levels[] = {
	"emergency",	  "alert",	   "critical",	   "error",
	"warning",	  "notice",	   "info",	   "debug:system",
	"debug:program",  "debug:process", "debug:module", "debug:unit",
	"debug:function", "debug:line",	   "debug",	   NULL,
};
