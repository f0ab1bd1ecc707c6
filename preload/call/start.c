#include "preload/call/start.h"

#include <errno.h>

#include "liblttctf/process/settings.h"
#include "preload/call/bind.h"
#include "preload/call/function.h"
#include "preload/call/libraries.h"
#include "preload/elf/real-function.h"

static bool has_started;
/* Stays 0 unless functions are being traced. */
static size_t initial_objects;

static void load_and_bind(void)
{
	if (shim_is_late() || !lttctf_setting(LTTCTF_CALLS_VARIABLE) || !call_functions_load() ||
	    !call_function_count)
		return;
	if (!call_libraries_load()) {
		call_functions_report_all(LTTCTF_CALL_NO_LIBRARY);
		return;
	}
	call_bind_new_objects();
	initial_objects = call_count_objects_before(NULL);
}

__attribute__((constructor)) void call_start(void)
{
	int saved_errno = errno;

	if (has_started)
		return;
	has_started = true;
	load_and_bind();
	errno = saved_errno;
}

bool call_was_bound_at_start(void)
{
	return initial_objects != 0;
}

void call_on_module_init(const void *address)
{
	/* Start before other constructors, to trace their calls, but not before libc's. */
	if (*program_invocation_name)
		call_start();
	/* Initial objects start without the loader's lock, while a thread may be loading more. */
	if (initial_objects && call_count_objects_before(address) >= initial_objects)
		call_bind_new_objects();
}
