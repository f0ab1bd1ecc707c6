#include "tools/sessiond/control/destroy.h"

#include "liblttctf/shared/rundir.h"
#include "tools/protocol/final-reply.h"
#include "tools/sessiond/collector/flight.h"
#include "tools/sessiond/collector/scan.h"
#include "tools/sessiond/control/lifecycle.h"
#include "tools/sessiond/control/resume.h"
#include "tools/sessiond/control/status.h"

static bool try_to_finish(struct daemon *daemon, struct session *session, struct pairs *reply)
{
	if (lifecycle_finish(daemon, session))
		return true;
	lifecycle_ask_again(session, reply);
	return false;
}

static void add_final_status(struct daemon *daemon, struct session *session, struct pairs *reply)
{
	if (daemon_is_unreachable(daemon))
		pairs_add(
			reply, "notice",
			"something deleted the runtime directory's files, so programs that started after that were not traced; set " LTTCTF_RUNDIR_VARIABLE
			" to a directory that nothing cleans");
	status_add_notices(daemon->collector, session, reply);
	status_add_session(daemon, session, reply);
	pairs_add_number(reply, FINAL_REPLY_ENDS_SESSION, session->settings.id);
}

void destroy_unattended_sessions(struct daemon *daemon, bool is_urgent)
{
	FOR_EACH_SESSION(session, &daemon->collector->sessions) {
		bool must_end = is_urgent && session->kind == SESSION_WATCH;
		bool is_over;

		if (session->kind == SESSION_NAMED || !(session->should_end || must_end))
			continue;
		is_over = lifecycle_finish(daemon, session);
		if (!is_over && must_end) {
			lifecycle_abort_pipe(session);
			is_over = lifecycle_finish(daemon, session);
		}
		if (is_over)
			lifecycle_remove(daemon, session);
	}
}

bool destroy_session(struct daemon *daemon, struct session *session, struct pairs *reply)
{
	if (!try_to_finish(daemon, session, reply))
		return false;
	add_final_status(daemon, session, reply);
	final_reply_store(daemon->rundir, reply);
	lifecycle_remove(daemon, session);
	destroy_unattended_sessions(daemon, false);
	return true;
}

static void find_events(struct process *process, struct subscription *subscription,
			void *has_events)
{
	(void)process;
	FOR_EACH_DRAIN(drain, subscription)
		*(bool *)has_events |= ring_reader_percent_used(&drain->reader) > 0;
}

static void take_shutdown_snapshot(struct daemon *daemon, struct session *session)
{
	bool has_events = false;

	if (!session_is_snapshot_only(session) || session->should_end || session->is_closed)
		return;
	session->should_end = true;
	lifecycle_stop(daemon, session);
	scan_subscriptions(daemon->collector, session, find_events, &has_events);
	if (has_events) {
		session_request_snapshot(session, SNAPSHOT_OF_SHUTDOWN);
		flight_flush(daemon->collector, session);
	}
}

bool destroy_all_sessions(struct daemon *daemon, struct pairs *reply)
{
	struct session_table *table = &daemon->collector->sessions;
	bool is_ready = true;

	destroy_unattended_sessions(daemon, true);
	FOR_EACH_SESSION(session, table) {
		if (session->hold_cause) {
			lifecycle_stop(daemon, session);
			pairs_adopt(reply, "error", resume_describe_hold(daemon, session));
			pairs_add(reply, "leaves-session", session->options.name);
			continue;
		}
		take_shutdown_snapshot(daemon, session);
		is_ready &= try_to_finish(daemon, session, reply);
	}
	if (!is_ready)
		return false;
	FOR_EACH_SESSION(session, table) {
		if (!session->hold_cause)
			add_final_status(daemon, session, reply);
	}
	final_reply_store(daemon->rundir, reply);
	FOR_EACH_SESSION(session, table) {
		if (!session->hold_cause)
			lifecycle_remove(daemon, session);
	}
	return true;
}
