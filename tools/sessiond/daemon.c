#include "tools/sessiond/daemon.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "liblttctf/rundir.h"
#include "tools/common/alloc.h"
#include "tools/common/units.h"
#include "tools/sessiond/control-file.h"

static const struct session_table no_sessions;

static char *describe_failure(const char *rundir_path, int error)
{
	return xformat("cannot use the runtime directory %s: %s; make room there, or set %s to a "
		       "directory of your own",
		       rundir_path, strerror(error), LTTCTF_RUNDIR_VARIABLE);
}

char *daemon_open(struct daemon *daemon, const char *rundir_path)
{
	*daemon = (struct daemon){ .rundir = lttctf_rundir_open(rundir_path),
				   .discovery.inotify = -1 };
	session_options_init(&daemon->options, LTTCTF_ON_FULL_WAIT);
	if (daemon->rundir < 0)
		return describe_failure(rundir_path, -daemon->rundir);
	daemon->control = control_file_open(daemon->rundir);
	if (!daemon->control)
		return describe_failure(rundir_path, errno);
	daemon->collector = collector_start(daemon->rundir, &daemon->control->doorbell);
	if (!daemon->collector)
		return xformat("the daemon cannot start a thread: %s; raise ulimit -u or ulimit -v",
			       strerror(errno));
	discovery_start(&daemon->discovery, daemon->collector, daemon->rundir, rundir_path);
	return NULL;
}

char *daemon_start_session(struct daemon *daemon)
{
	struct session_table table = { 0 };
	char *error;

	daemon->session = session_create(&daemon->options, 0, &error);
	if (!daemon->session)
		return error;
	table.sessions[daemon->session->index] = daemon->session;
	/* The collector first, so that no ring names a session that it has not heard of. */
	collector_set_sessions(daemon->collector, &table);
	control_file_publish(daemon->control, &table);
	discovery_scan(&daemon->discovery);
	return NULL;
}

static void count_homeless_events(struct session *session, struct lttctf_doorbell *doorbell)
{
	uint64_t count = atomic_exchange(&doorbell->homeless_events[session->index], 0);

	if (!count)
		return;
	session->tally.total.lost += count;
	tally_add_notice(&session->tally, count,
			 xformat("%s %s lost in processes that could make no buffer file; raise "
				 "ulimit -f, ulimit -n or the size of /dev/shm",
				 format_count(count).text,
				 plural(count, "event was", "events were")));
}

struct session *daemon_finish_session(struct daemon *daemon)
{
	struct session *session = daemon->session;

	control_file_publish(daemon->control, &no_sessions);
	discovery_scan(&daemon->discovery);
	collector_finish_all(daemon->collector);
	collector_set_sessions(daemon->collector, &no_sessions);
	count_homeless_events(session, &daemon->control->doorbell);
	escapes_report(&session->escapes, &session->tally);
	daemon->session = NULL;
	return session;
}

void daemon_close(struct daemon *daemon)
{
	if (daemon->session)
		session_free(daemon_finish_session(daemon));
	discovery_stop(&daemon->discovery);
	if (daemon->collector)
		collector_stop(daemon->collector);
	if (daemon->control)
		control_file_close(daemon->control);
	if (daemon->rundir >= 0)
		close(daemon->rundir);
	session_options_free(&daemon->options);
}
