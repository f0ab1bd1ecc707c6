/* @functions: entry and exit in code built with -finstrument-functions. */
#include "liblttctf/shared/descriptor.h"
#include "preload/event/wrap.h"

/* clang-format off */

/* The stack pointer tells the calls of one function apart, as in two fibres of a thread. */
#define SPAN_ID POINTER(LTTCTF_SPAN_ID_NAME, stack_pointer)
#define ENTRY_FIELDS POINTER("function", function) POINTER("call_site", call_site) SPAN_ID
#define EXIT_FIELDS POINTER("function", function) SPAN_ID

DEFINE_SITE(entry_site, "func:entry", FUNCTIONS, POINT, ENTRY_FIELDS)
DEFINE_SITE(exit_site, "func:exit", FUNCTIONS, POINT, EXIT_FIELDS)

/* clang-format on */

/* libc's hooks do nothing, but a library of the program's may have its own. */
typedef void hook(void *function, void *call_site);
static void *next_enter, *next_exit;

static __attribute__((noinline)) void record_entry(void *function, void *call_site,
						   char *stack_pointer)
{
	RECORD_UNORDERED(entry_site, ENTRY_FIELDS);
	((hook *)real_function(&next_enter, "__cyg_profile_func_enter"))(function, call_site);
}

static __attribute__((noinline)) void record_exit(void *function, void *call_site,
						  char *stack_pointer)
{
	((hook *)real_function(&next_exit, "__cyg_profile_func_exit"))(function, call_site);
	RECORD_UNORDERED(exit_site, EXIT_FIELDS);
}

WRAPPER(void, __cyg_profile_func_enter, void *function, void *call_site)
{
	hook *next = real_function_cached(&next_enter);

	if (next && !lttctf_site_peek(entry_site()))
		next(function, call_site);
	else
		record_entry(function, call_site, __builtin_dwarf_cfa());
}

/* After a tail call the function's frame is gone, which an odd stack pointer tells the reader. */
WRAPPER(void, __cyg_profile_func_exit, void *function, void *call_site)
{
	hook *next = real_function_cached(&next_exit);

	if (next && !lttctf_site_peek(exit_site()))
		next(function, call_site);
	else
		record_exit(function, call_site,
			    (char *)__builtin_dwarf_cfa() -
				    (__builtin_return_address(0) == call_site));
}
