/* syscall() has no event. It is wrapped because libseccomp and others install filters with it. */
#include <unistd.h>

#include "preload/base/seccomp.h"
#include "preload/event/wrap.h"

WRAPPER(long, syscall, long number, long a, long b, long c, long d, long e, long f)
{
	seccomp_notice_call(number, a);
	return REAL_FUNCTION(syscall)(number, a, b, c, d, e, f);
}
