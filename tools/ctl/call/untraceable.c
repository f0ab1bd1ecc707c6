#include "tools/ctl/call/untraceable.h"

#include <string.h>

const char *why_untraceable(const struct token *name)
{
	if (token_is(name, "setjmp _setjmp sigsetjmp __sigsetjmp vfork __vfork getcontext "
			   "swapcontext"))
		return "can return twice";
	if (token_is(name, "dlopen dlmopen dlsym dlvsym"))
		return "acts on behalf of the library that calls it";
	if (token_is(name, "__tls_get_addr mcount _mcount __fentry__"))
		return "has a calling convention of its own";
	if (token_is(name, "__gmon_start__ __gcc_personality_v0") ||
	    strncmp(name->text, "_Unwind_", strlen("_Unwind_")) == 0 ||
	    strncmp(name->text, "lttctf_", strlen("lttctf_")) == 0)
		return "is part of how calls are traced";
	return NULL;
}
