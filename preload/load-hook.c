/*
 * How the shim learns of new modules. The _init() that the C library's crti.o gives each object
 * calls __gmon_start__() if anyone defines it: after all the objects of a dlopen() are relocated,
 * before their constructors, and under the loader's lock. A wrapper of dlopen() could not do this,
 * since it must often jump to the real function, and never gets control back.
 */
#include "preload/attach/attachment.h"
#include "preload/call/start.h"
#include "preload/elf/absent-functions.h"
#include "preload/event/wrap.h"
#include "preload/function/patcher.h"
#include "preload/image/modules.h"
#include "preload/patch/patcher.h"
#include "preload/syscalls/rewrite.h"
#include "preload/usdt/patcher.h"
#include "preload/wrappers/jumps.h"

#if WITH_ZYDIS
static const struct patcher *const patchers[] = {
	&syscalls_patcher,
	&usdt_patcher,
	&function_patcher,
	NULL,
};

__attribute__((constructor)) static void start_patchers(void)
{
	if (!shim_is_late())
		patchers_start(patchers);
}
#endif

WRAPPER(void, __gmon_start__, void)
{
	int saved_errno = errno;

#ifdef COMPAT_ON_MODULE_INIT
	COMPAT_ON_MODULE_INIT(__builtin_return_address(0));
#endif
	if (!shim_is_late()) {
		absent_functions_hide();
		modules_on_init(__builtin_return_address(0));
		call_on_module_init(__builtin_return_address(0));
		jumps_on_module_init(__builtin_return_address(0));
#if WITH_ZYDIS
		/* Start before other constructors, which may make threads, but not before libc's.
		 */
		if (*program_invocation_name)
			start_patchers();
		patchers_on_module_init(__builtin_return_address(0));
#endif
	}
	attachment_on_module_init(__builtin_return_address(0));
	errno = saved_errno;
}
