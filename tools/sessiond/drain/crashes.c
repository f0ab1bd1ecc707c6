#include "tools/sessiond/drain/crashes.h"

#define MAX_CRASHES_LISTED 8

static void record_crash(struct subscription *subscription, const struct producer *producer,
			 int signal_number)
{
	struct session *session = subscription->traces.session;
	struct flight *flight = &session->flight;

	if (!session_is_recording(session))
		session_request_snapshot(session, SNAPSHOT_OF_CRASH);
	if (flight->crash_count++ >= MAX_CRASHES_LISTED)
		return;
	pairs_add_number(&flight->crashes, "crash", producer->pid);
	pairs_add(&flight->crashes, "crash-program", subscription->traces.file->header.program);
	pairs_add_number(&flight->crashes, "crash-signal", signal_number > 0 ? signal_number : 0);
}

void crashes_detect(struct subscription *subscription, bool has_no_writer, bool checks_liveness)
{
	struct session *session = subscription->traces.session;

	FOR_EACH_PRODUCER(producer, subscription->producers) {
		/* The file's lock shows when its own process ends, unless a child still maps it. */
		bool is_own = producer->pid == subscription->traces.file->header.pid;
		int signal_number;

		if (producer->exit_is_handled || (is_own && !has_no_writer && !checks_liveness))
			continue;
		session->flight.has_newly_ended |= has_no_writer;
		if (!has_no_writer && !exit_status_has_ended(&producer->exit_watch))
			continue;
		signal_number = producer_crash_signal(producer);
		if (signal_number && session->flight.reports_crashes)
			record_crash(subscription, producer, signal_number);
		producer_mark_exit_handled(producer);
	}
}
