#include "tools/sessiond/control/daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "liblttctf/shared/common-clock.h"
#include "tools/common/message.h"
#include "tools/protocol/protocol.h"
#include "tools/protocol/user-rundir.h"
#include "tools/sessiond/collector/guests.h"
#include "tools/sessiond/session/control-file.h"
#include "tools/sessiond/collector/probe-link.h"

/* A command that asks whether there is a daemon holds the lock for a moment. */
#define LOCK_TRIES 50
#define LOCK_PAUSE_US 2000

/* This covers the daemon, one session, and some buffer files and traces. */
#define MIN_FDS 20

static char *describe_failure(const char *rundir_path, int error)
{
	if (error == EPROTO)
		return xformat(
			"%s is in use by another version of lttctf; set %s to another directory",
			rundir_path, LTTCTF_RUNDIR_VARIABLE);
	return xformat("cannot use the runtime directory %s: %s; %s", rundir_path, strerror(error),
		       advice_for(error, error == ENOSPC || error == EDQUOT ?
						 "make room there, or set " LTTCTF_RUNDIR_VARIABLE
						 " to a directory of your own" :
						 "set " LTTCTF_RUNDIR_VARIABLE
						 " to a directory that you can write to"));
}

static char *acquire_lock(struct daemon *daemon)
{
	for (int try = 0; try < LOCK_TRIES; try++) {
		int lock = openat(daemon->rundir, LOCK_NAME,
				  O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
		struct stat status;

		if (lock < 0)
			return describe_failure(daemon->rundir_path, errno);
		/* An exiting daemon removes the file, and a lock on a removed file is useless. */
		if (flock(lock, LOCK_EX | LOCK_NB) == 0 && fstat(lock, &status) == 0 &&
		    status.st_nlink) {
			daemon->lock = lock;
			return NULL;
		}
		close(lock);
		usleep(LOCK_PAUSE_US);
	}
	daemon->is_redundant = true;
	return xformat("%s has a daemon already; `lttctf shutdown` ends it", daemon->rundir_path);
}

char *daemon_open(struct daemon *daemon, const char *rundir_path, bool is_private)
{
	struct stat control;
	char *error;

	*daemon = (struct daemon){ .rundir_path = rundir_path,
				   .rundir = lttctf_rundir_open(rundir_path),
				   .lock = -1,
				   .is_private = is_private };
	if (sysconf(_SC_OPEN_MAX) < MIN_FDS)
		return xformat("the daemon needs %d open files; raise ulimit -n", MIN_FDS);
	if (daemon->rundir < 0)
		return describe_failure(rundir_path, -daemon->rundir);
	error = acquire_lock(daemon);
	if (error)
		return error;
	daemon->control = control_file_open(daemon->rundir);
	if (daemon->control && fstatat(daemon->rundir, LTTCTF_CONTROL_NAME, &control, 0) == 0) {
		lttctf_use_common_clock(&daemon->control->header.clock_origin);
		daemon->control->header.user_namespace = lttctf_namespace_at("/proc/self/ns/user");
		daemon->control_inode = control.st_ino;
		daemon->saved = saved_state_open(daemon->rundir);
	}
	if (!daemon->saved)
		return describe_failure(rundir_path, errno);
	daemon->collector = collector_start(daemon->rundir, daemon->control);
	if (!daemon->collector)
		return xformat("the daemon cannot start a thread: %s; raise ulimit -u or ulimit -v",
			       strerror(errno));
	return NULL;
}

void daemon_discover(struct daemon *daemon)
{
	if (daemon->is_discovering)
		return;
	daemon->is_discovering = true;
	if (!daemon->is_private)
		process_table_watch_makers(&daemon->collector->processes);
	process_table_watch(&daemon->collector->processes, daemon->rundir_path);
	process_table_refresh(&daemon->collector->processes);
	guests_update(daemon->collector);
	daemon->collector->probe.rundir_path = daemon->rundir_path;
	probe_link_update(daemon->collector);
}

bool daemon_is_unreachable(const struct daemon *daemon)
{
	struct stat control;

	return fstatat(daemon->rundir, LTTCTF_CONTROL_NAME, &control, 0) < 0 ?
		       errno == ENOENT :
		       control.st_ino != daemon->control_inode;
}

/* The control file stays, since programs that are still running have it mapped. */
static void remove_own_files(const struct daemon *daemon)
{
	if (daemon->is_private || !daemon->is_discovering || daemon_is_unreachable(daemon) ||
	    rundir_has_sessions(daemon->rundir))
		return;
	unlinkat(daemon->rundir, FINAL_REPLY_NAME, 0);
	unlinkat(daemon->rundir, SAVED_STATE_NAME, 0);
	unlinkat(daemon->rundir, LOCK_NAME, 0);
}

static void stop_collector(struct daemon *daemon)
{
	struct session_table on_hold = daemon->collector->sessions;

	collector_stop(daemon->collector);
	FOR_EACH_SESSION(session, &on_hold) {
		daemon->has_left_sessions = true;
		session_free(session);
	}
}

void daemon_close(struct daemon *daemon)
{
	if (daemon->collector)
		stop_collector(daemon);
	if (daemon->saved)
		saved_state_close(daemon->saved);
	if (daemon->control)
		control_file_close(daemon->control);
	remove_own_files(daemon);
	fd_close(&daemon->lock);
	fd_close(&daemon->rundir);
	pairs_free(&daemon->pending_notices);
}
