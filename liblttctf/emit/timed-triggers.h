/* The triggers that depend on how long a span lasts. Call these only if the span armed one. */
#ifndef LTTCTF_EMIT_TIMED_TRIGGERS_H
#define LTTCTF_EMIT_TIMED_TRIGGERS_H

#include "liblttctf/emit/conditions-check.h"

/* After the beginning has been recorded, asks the daemon to fire if the span stays open. */
void lttctf_timed_triggers_begin(const struct lttctf_span_start *span_start);

/* Returns the sessions to snapshot because the span has lasted too long. */
uint32_t lttctf_timed_triggers_end(const struct lttctf_span_start *span_start);

#endif
