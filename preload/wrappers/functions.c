/* @functions: entry and exit in code built with -finstrument-functions. */
#include "preload/event/wrap.h"

/* clang-format off */

#define HOOK_PARAMETERS (void *, function, ADDRESS), (void *, call_site, ADDRESS)
#define ENTRY_FIELDS POINTER("function", function) POINTER("call_site", call_site)

DEFINE_SITE(entry_site, "func:entry", FUNCTIONS, POINT, ENTRY_FIELDS)
DEFINE_SITE(exit_site, "func:exit", FUNCTIONS, POINT, POINTER("function", function))

/* libc's hooks do nothing, but a library of the program's may have its own. */
TRACED(void, __cyg_profile_func_enter, lttctf_site_peek(entry_site()), HOOK_PARAMETERS)
{
	RECORD_UNORDERED(entry_site, ENTRY_FIELDS);
	REAL(__cyg_profile_func_enter)(function, call_site);
}

TRACED(void, __cyg_profile_func_exit, lttctf_site_peek(exit_site()), HOOK_PARAMETERS)
{
	REAL(__cyg_profile_func_exit)(function, call_site);
	RECORD_UNORDERED(exit_site, POINTER("function", function));
}

/* clang-format on */
