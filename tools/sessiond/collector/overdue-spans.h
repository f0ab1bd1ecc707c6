/* Fires the triggers of spans that are still open after their limit. */
#ifndef LTTCTF_SESSIOND_COLLECTOR_OVERDUE_SPANS_H
#define LTTCTF_SESSIOND_COLLECTOR_OVERDUE_SPANS_H

#include "tools/sessiond/collector/state.h"

/* Does nothing before flight.next_span_check_ns, which it sets; 0 if there is no such trigger. */
void overdue_spans_check(struct collector *collector, struct session *session);

#endif
