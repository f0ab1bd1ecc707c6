/* @process: the calls that can set the real uid, after which the program needs another directory.
 */
#include "preload/call/function.h"
#include "preload/event/wrap.h"
#include "preload/image/user-change.h"

static void finish_change(void)
{
	user_change_finish();
	call_functions_change_rundir(user_change_rundir());
}

/* clang-format off */

#define ID(name) (int, name, NUMBER)

#define SETTING_UID(symbol, real, is_final, ...) \
	DEFINE_SITE(symbol##_site, "libc:" #symbol, PROCESS, POINT, ALL_FIELDS((int, STATUS), __VA_ARGS__)) \
	TRACED(int, symbol, true, __VA_ARGS__) \
	{ \
		bool is_to_move = user_change_prepare(real, is_final); \
		int ret = REAL(symbol)(ARGUMENTS(__VA_ARGS__)); \
		\
		if (is_to_move && ret == 0) \
			finish_change(); \
		RECORD(symbol##_site, ALL_FIELDS((int, STATUS), __VA_ARGS__)); \
		return ret; \
	}

SETTING_UID(setuid, uid, true, ID(uid))
SETTING_UID(setreuid, ruid, euid == ruid, ID(ruid), ID(euid))
SETTING_UID(setresuid, ruid, euid == ruid && suid == ruid, ID(ruid), ID(euid), ID(suid))

/* clang-format on */
