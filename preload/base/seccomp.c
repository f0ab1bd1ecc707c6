#include "preload/base/seccomp.h"

#include <stdatomic.h>
#include <sys/prctl.h>

#include "liblttctf/process/thread-list.h"
#include "liblttctf/process/settings.h"
#include "liblttctf/shared/sys.h"

/* A vfork() child has its parent's memory, but its filter does not bind the parent. */
static atomic_bool is_confined;
static atomic_bool has_confined_vfork_child;
static bool is_filter_harmless;

void seccomp_notice_call(long number, long first_argument)
{
	int option = number == SYS_prctl ? (int)first_argument : 0;

	/* The last comes before a filter that is installed without libc. */
	if (number == SYS_seccomp || option == PR_SET_SECCOMP || option == PR_SET_NO_NEW_PRIVS)
		*(lttctf_vfork_depth ? &has_confined_vfork_child : &is_confined) = true;
}

/* A program's own filter may be made for its main loop, and lack even what starting needs. */
bool seccomp_allows_basic_calls(void)
{
	return !is_confined && !(lttctf_vfork_depth && has_confined_vfork_child);
}

/* The answer is not kept, since it differs among threads, and a filter can come unnoticed. */
bool seccomp_allows_all_calls(void)
{
	return seccomp_allows_basic_calls() &&
	       (is_filter_harmless || lttctf_sys(SYS_prctl, PR_GET_SECCOMP) == 0);
}

__attribute__((constructor)) void seccomp_read_setting(void)
{
	const char *value = lttctf_setting("LTTCTF_TRUST_SECCOMP");

	is_filter_harmless = value && *value == '1';
}
