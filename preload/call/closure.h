/* The code that stands in for a traced function. Only one thread at a time may make it. */
#ifndef LTTCTF_PRELOAD_CALL_CLOSURE_H
#define LTTCTF_PRELOAD_CALL_CLOSURE_H

#include "preload/call/function.h"

/* One for each definition of a name. Its address is that of its code. It is never freed. */
struct call_closure {
	ffi_closure code;
	struct call_function *function;
	void *target;
	const struct call_closure *next;
};

/* What a closure runs. `context` is the struct call_closure. */
typedef void call_handler(ffi_cif *interface, void *result, void **arguments, void *context);

/* Makes one unless it exists. Nothing may call it before call_closures_seal() has succeeded. */
bool call_closure_make(struct call_function *function, void *target, call_handler *handler);

/* Makes the new closures executable and read-only. */
bool call_closures_seal(void);

/* The closure that calls this address or lies at it, or NULL. */
const struct call_closure *call_closure_find(const struct call_function *function,
					     const void *address);

#endif
