/* What a closure does: calls the real function between two events. */
#ifndef LTTCTF_PRELOAD_CALL_SPAN_H
#define LTTCTF_PRELOAD_CALL_SPAN_H

#include <ffi.h>

/* `context` is the struct call_closure. */
void call_span(ffi_cif *interface, void *result, void **arguments, void *context);

#endif
