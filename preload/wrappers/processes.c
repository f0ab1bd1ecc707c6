#include "preload/wrappers/processes.h"

#include <linux/sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/types.h>
#include <unistd.h>

#include "liblttctf/process/process.h"
#include "liblttctf/shared/sys.h"
#include "preload/event/wrap.h"
#include "preload/image/exit-scan.h"

/* clang-format off */

/*
 * Stamped before the call, so that it precedes all that the child does, and recorded in the parent
 * alone. The child's trace starts with lttctf:process.
 */
#define FORKING(event, symbol, ...) \
	DEFINE_SITE(symbol##_site, "libc:" #event, PROCESS, POINT, RESULT_STATUS(pid_t)) \
	TRACED(pid_t, symbol, lttctf_site_peek(symbol##_site()), __VA_ARGS__) \
	{ \
		bool is_on = lttctf_site_is_on(symbol##_site()); \
		struct early_stamp before = early_stamp_take(symbol##_site()); \
		pid_t ret = REAL(symbol)(ARGUMENTS(__VA_ARGS__)); \
		\
		if (is_on && ret != 0) \
			early_stamp_emit(symbol##_site(), SLOTS(RESULT_STATUS(pid_t)), &before); \
		return ret; \
	}

FORKING(fork, fork, NO_PARAMETERS)
FORKING(fork, _Fork, NO_PARAMETERS)
FORKING(forkpty, forkpty, (int *, amaster, SKIP), (char *, name, SKIP), (const void *, termp, SKIP), (const void *, winp, SKIP))
CALL(PROCESS, daemon, daemon, (int, STATUS), (int, nochdir, NUMBER), (int, noclose, NUMBER))

#define PID (pid_t, pid, NUMBER)
#define OPTIONS (int, options, FLAGS)
#define WSTATUS (int *, wstatus, WAIT_STATUS)
#define RUSAGE (void *, rusage, SKIP)
/* -1 where the caller did not ask for it. */
#define IN_WAIT_STATUS IN_SKIP
#define OUT_WAIT_STATUS(type, name) INT(#name, int, ret > 0 && (name) ? *(name) : -1)
#define IN_CHILD_INFO IN_SKIP
#define OUT_CHILD_INFO(type, name) INT("si_pid", pid_t, ret == 0 && (name) ? (name)->si_pid : 0) \
	INT("si_code", int, ret == 0 && (name) ? (name)->si_code : 0) \
	INT("si_status", int, ret == 0 && (name) ? (name)->si_status : 0)

BLOCKING(PROCESS, wait, wait, (pid_t, STATUS), WSTATUS)
BLOCKING(PROCESS, waitpid, waitpid, (pid_t, STATUS), PID, WSTATUS, OPTIONS)
BLOCKING(PROCESS, wait3, wait3, (pid_t, STATUS), WSTATUS, OPTIONS, RUSAGE)
BLOCKING(PROCESS, wait4, wait4, (pid_t, STATUS), PID, WSTATUS, OPTIONS, RUSAGE)
BLOCKING(PROCESS, waitid, waitid, (int, STATUS), (int, idtype, NUMBER), (id_t, id, NUMBER), (siginfo_t *, infop, CHILD_INFO), OPTIONS)

/* These are spans, since the signal may kill the process before the call returns. */
#define SIG (int, sig, NUMBER)

BLOCKING(PROCESS, kill, kill, (int, STATUS), PID, SIG)
BLOCKING(PROCESS, killpg, killpg, (int, STATUS), (int, pgrp, NUMBER), SIG)
BLOCKING(PROCESS, tgkill, tgkill, (int, STATUS), (pid_t, tgid, NUMBER), (pid_t, tid, NUMBER), SIG)
BLOCKING(PROCESS, sigqueue, sigqueue, (int, STATUS), PID, SIG, (union sigval, value, SKIP))
BLOCKING(PROCESS, raise, raise, (int, STATUS), SIG)

#define ID(name) (int, name, NUMBER)

CALL(PROCESS, seteuid, seteuid, (int, STATUS), ID(euid))
CALL(PROCESS, setgid, setgid, (int, STATUS), ID(gid))
CALL(PROCESS, setegid, setegid, (int, STATUS), ID(egid))
CALL(PROCESS, setregid, setregid, (int, STATUS), ID(rgid), ID(egid))
CALL(PROCESS, setresgid, setresgid, (int, STATUS), ID(rgid), ID(egid), ID(sgid))
CALL(PROCESS, setgroups, setgroups, (int, STATUS), (size_t, size, NUMBER), (const gid_t *, list, SKIP))
BLOCKING(PROCESS, initgroups, initgroups, (int, STATUS), (const char *, user, TEXT), ID(group))
CALL(PROCESS, setsid, setsid, (pid_t, STATUS), NO_PARAMETERS)
CALL(PROCESS, setpgid, setpgid, (int, STATUS), PID, (pid_t, pgid, NUMBER))
CALL(PROCESS, chroot, chroot, (int, STATUS), (const char *, path, TEXT))
CALL(PROCESS, unshare, unshare, (int, STATUS), INT_FLAGS)

BEFORE_CALL(PROCESS, abort, abort, NO_PARAMETERS)

#define SETNS_FIELDS ALL_FIELDS((int, STATUS), FD, (int, nstype, FLAGS))

DEFINE_SITE(setns_site, "libc:setns", PROCESS, POINT, SETNS_FIELDS)
DEFINE_SITE(quick_exit_site, "libc:_exit", PROCESS, POINT, INT("status", int, status))
DEFINE_SITE(exit_site, "libc:exit", PROCESS, POINT, INT("status", int, status))

/* clang-format on */

WRAPPER(int, setns, int fd, int nstype)
{
	int ret = REAL_FUNCTION(setns)(fd, nstype);

	if (ret == 0 && (!nstype || (nstype & CLONE_NEWTIME)))
		lttctf_process_align_clock();
	RECORD(setns_site, SETNS_FIELDS);
	return ret;
}

static void exit_at_once(int status)
{
	__builtin_unwind_init();
	RECORD(quick_exit_site, INT("status", int, status));
	exit_scan_await(__builtin_dwarf_cfa());
	lttctf_threads_set_exiting(true);
	REAL_FUNCTION(_exit)(status);
}

WRAPPER(void, _exit, int status)
{
	exit_at_once(status);
}

WRAPPER(void, _Exit, int status)
{
	exit_at_once(status);
}

/* A pid, since a vfork() child that calls exit() shares this with its parent. */
static long exit_recorded_by;

static void record_exit(int status)
{
	if (!lttctf_site_is_on(exit_site()) || exit_recorded_by == lttctf_sys(SYS_getpid))
		return;
	exit_recorded_by = lttctf_sys(SYS_getpid);
	lttctf_emit(exit_site(), SLOTS(INT("status", int, status)));
}

WRAPPER(void, exit, int status)
{
	record_exit(status);
	REAL_FUNCTION(exit)(status);
}

/* A return from main() calls exit() inside libc. In a preloaded shim, this follows all destructors.
 */
static void handle_exit(int status, void *unused)
{
	(void)unused;
	__builtin_unwind_init();
	record_exit(status);
	exit_scan_await(
		exit_scan_find_frame(__builtin_dwarf_cfa(), (uintptr_t)REAL_FUNCTION(exit)));
}

void processes_watch_for_exit(void)
{
	on_exit(handle_exit, NULL);
}

__attribute__((constructor)) static void watch_from_the_start(void)
{
	if (!shim_is_late())
		processes_watch_for_exit();
}
