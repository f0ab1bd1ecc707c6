#include "tools/sessiond/drain/crashes.h"

#include "tools/sessiond/session/facts.h"

#define MAX_CRASHES_LISTED 8

static void record_crash(struct subscription *subscription, const struct producer *producer,
			 int signal_number)
{
	struct session *session = subscription->traces.session;
	const char *program = subscription->traces.file->header.program;
	struct flight *flight = &session->flight;

	/* A program that crashed at once may seem to have taken the image before it along. */
	if (flight->last_crashed_pid == producer->pid &&
	    lttctf_monotonic_ns() - flight->last_crash_ns < LTTCTF_NS_PER_SECOND &&
	    signal_number > 0)
		return;
	flight->last_crashed_pid = producer->pid;
	flight->last_crash_ns = lttctf_monotonic_ns();
	if (!session_is_recording(session)) {
		session_request_snapshot(session, SNAPSHOT_OF_CRASH);
		facts_add_cause(session, SNAPSHOT_OF_CRASH, producer->pid, program,
				signal_number > 0 ? signal_number : 0, NULL);
	}
	if (flight->crash_count++ >= MAX_CRASHES_LISTED)
		return;
	pairs_add_number(&flight->crashes, "crash", producer->pid);
	pairs_add(&flight->crashes, "crash-program", program);
	pairs_add_number(&flight->crashes, "crash-signal", signal_number > 0 ? signal_number : 0);
}

void crashes_detect(struct subscription *subscription, bool has_no_writer)
{
	struct session *session = subscription->traces.session;

	FOR_EACH_PRODUCER(producer, subscription->producers) {
		const struct exit_watch *watch = producer->exit_watch;
		/* The file's lock shows when its own process ends, unless a child still maps it. */
		bool is_alone = !buffer_file_live_header(subscription->traces.file)->last_child_key;
		int signal_number;

		if (producer->exit_is_handled)
			continue;
		session->flight.has_newly_ended |= has_no_writer;
		if (!watch->has_ended && (!watch->was_gone || is_alone))
			continue;
		signal_number = producer_crash_signal(producer);
		if (signal_number && session->flight.reports_crashes)
			record_crash(subscription, producer, signal_number);
		producer_mark_exit_handled(producer);
	}
}
