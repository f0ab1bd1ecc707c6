/* A library may find its own file by a function's address, which under --call is a closure's. */
#include <dlfcn.h>

#include "preload/call/closure.h"
#include "preload/call/start.h"
#include "preload/event/wrap.h"

WRAPPER(int, dladdr, const void *address, Dl_info *info)
{
	for (size_t i = 0; call_was_bound_at_start() && i < call_function_count; i++) {
		const struct call_closure *closure = call_closure_find(&call_functions[i], address);

		if (closure && REAL_FUNCTION(dladdr)(closure->target, info)) {
			info->dli_sname = closure->function->name;
			info->dli_saddr = (void *)address;
			return 1;
		}
	}
	return REAL_FUNCTION(dladdr)(address, info);
}
