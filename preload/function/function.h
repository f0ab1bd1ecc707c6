/* What the hooks know of a patched function. It lasts as long as its module. */
#ifndef LTTCTF_PRELOAD_FUNCTION_FUNCTION_H
#define LTTCTF_PRELOAD_FUNCTION_FUNCTION_H

#include <stdatomic.h>
#include <stdbool.h>

#include <lttctf/abi.h>

enum function_event {
	FUNCTION_BEGIN,
	FUNCTION_END,
	FUNCTION_END_WITHOUT_RESULT, /* only a function with a result has this site */
};

/* An exception leaves functions without their exits, so the reader must learn how far it went. */
enum exception_role { EXCEPTION_NONE, EXCEPTION_THROWS, EXCEPTION_CATCHES };

struct traced_function {
	uintptr_t body; /* its moved instructions, which lead on to the rest */
	const struct call_function *prototype; /* or NULL */
	const char *module;
	const char *name;
	_Atomic bool needs_slow_path;
	_Atomic bool has_skipped_calls;
	bool may_serve_shim; /* so recording an event may call it */
	bool is_wrapped; /* the shim has a wrapper, which calls it for the program */
	bool is_chosen; /* if not, it has no sites */
	uint8_t exception_role;
	struct lttctf_site sites[];
};

#endif
