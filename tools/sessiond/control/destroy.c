#include "tools/sessiond/control/destroy.h"

#include "liblttctf/shared/rundir.h"
#include "tools/protocol/final-reply.h"
#include "tools/sessiond/collector/flight.h"
#include "tools/sessiond/collector/scan.h"
#include "tools/sessiond/control/lifecycle.h"
#include "tools/sessiond/control/status.h"

static bool wind_down(struct daemon *daemon, struct session *session, struct pairs *reply)
{
	if (lifecycle_wind_down(daemon, session))
		return true;
	pairs_add(reply, "again",
		  session->options.pipe ? "the --pipe command" : "the last chunks to be shipped");
	return false;
}

static void sum_up(struct daemon *daemon, struct session *session, struct pairs *reply)
{
	if (daemon_is_cut_off(daemon))
		pairs_add(
			reply, "notice",
			"something deleted the runtime directory's files, so programs that started after that were not traced; set " LTTCTF_RUNDIR_VARIABLE
			" to a directory that nothing cleans");
	status_add_notices(daemon->collector, session, reply);
	status_add_summary(daemon, session, reply);
	pairs_add_number(reply, LAST_WORD_ENDS, session->settings.id);
}

void closing_end_watches(struct daemon *daemon, bool is_urgent)
{
	FOR_EACH_SESSION(session, &daemon->collector->table) {
		bool is_over;

		if (session->kind != SESSION_WATCH || !(session->is_unwanted || is_urgent))
			continue;
		is_over = lifecycle_wind_down(daemon, session);
		if (!is_over && is_urgent) {
			lifecycle_cut_link(session);
			is_over = lifecycle_wind_down(daemon, session);
		}
		if (is_over)
			lifecycle_remove(daemon, session);
	}
}

bool closing_destroy(struct daemon *daemon, struct session *session, struct pairs *reply)
{
	if (!wind_down(daemon, session, reply))
		return false;
	sum_up(daemon, session, reply);
	last_word_leave(daemon->rundir, reply);
	lifecycle_remove(daemon, session);
	closing_end_watches(daemon, false);
	return true;
}

static void find_events(struct process *process, struct family *family, void *has_events)
{
	(void)process;
	FOR_EACH_DRAIN(drain, family)
		*(bool *)has_events |= ring_reader_percent_used(&drain->reader) > 0;
}

static void save_flight(struct daemon *daemon, struct session *session)
{
	bool has_events = false;

	if (!session_keeps_events(session) || session->is_unwanted || session->is_closed)
		return;
	session->is_unwanted = true;
	lifecycle_stop(daemon, session);
	round_of_families(daemon->collector, session, find_events, &has_events);
	if (has_events) {
		flight_want(session, SNAPSHOT_OF_SHUTDOWN);
		flight_catch_up(daemon->collector, session);
	}
}

bool closing_destroy_all(struct daemon *daemon, struct pairs *reply)
{
	struct session_table *table = &daemon->collector->table;
	bool is_ready = true;

	closing_end_watches(daemon, true);
	FOR_EACH_SESSION(session, table) {
		save_flight(daemon, session);
		is_ready &= wind_down(daemon, session, reply);
	}
	if (!is_ready)
		return false;
	FOR_EACH_SESSION(session, table)
		sum_up(daemon, session, reply);
	last_word_leave(daemon->rundir, reply);
	FOR_EACH_SESSION(session, table)
		lifecycle_remove(daemon, session);
	return true;
}
