/* What a closure does: calls the real function between two events. */
#ifndef LTTCTF_PRELOAD_CALL_SPAN_H
#define LTTCTF_PRELOAD_CALL_SPAN_H

#include "preload/call/closure.h"

call_handler call_span;

#endif
