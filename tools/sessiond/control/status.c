#include "tools/sessiond/control/status.h"

#include <inttypes.h>

#include "tools/common/units.h"
#include "tools/sessiond/collector/scan.h"

static const char *phase_name(const struct session *session)
{
	static const char *const phases[] = { "stopped", "running", "closing" };

	if (session->hold_cause)
		return "held";
	return session->kind == SESSION_WATCH ? "watching" : phases[session->state->phase % 3];
}

void status_add_session(const struct daemon *daemon, const struct session *session,
			struct pairs *reply)
{
	const struct session_state *state = session->state;
	/* The client calls all parts chunks, unless the session is still a flight recorder. */
	bool shows_parts = session->part_kind == PART_CHUNK || session->options.flight;
	uint64_t now = lttctf_monotonic_ns();

	pairs_add(reply, "session", session->options.name);
	pairs_add_number(reply, "id", session->settings.id);
	pairs_add(reply, "phase", phase_name(session));
	pairs_add_number(reply, "is-current", daemon->saved->current_id == session->settings.id);
	pairs_add_number(reply, "was-never-started", !state->was_ever_started);
	pairs_add_number(reply, "stops-in-ns",
			 state->stop_at_ns > now ? state->stop_at_ns - now : 0);
	pairs_add_number(reply, "parts", shows_parts ? state->parts_finished : 0);
	pairs_add_number(reply, "parts-removed", shows_parts ? state->parts_removed : 0);
	pairs_add_number(reply, "hits-passed-over", session->flight.hits_ignored);
	pairs_add_number(reply, "is-flight", session->options.flight);
	pairs_add_number(reply, "buffer-bytes", session->options.buffer_size);
	pairs_add(reply, "policy", on_full_name(session->options.on_full));
	totals_report(&state->totals, reply);
	session_options_describe(&session->options, reply);
	pairs_add_all(reply, &session->flight.crashes);
}

static void add_losses(struct process *process, struct subscription *subscription, void *summary)
{
	(void)process;
	trace_map_report_losses(&subscription->traces, summary);
}

static void add_clock_notice(const struct session *session, struct pairs *reply)
{
	uint64_t ahead_ms =
		(session->state->calibration.ahead_ns + LTTCTF_NS_PER_MS / 2) / LTTCTF_NS_PER_MS;

	if (ahead_ms)
		pairs_adopt(
			reply, "notice",
			xformat("the system clock was set back; a trace's time never decreases, "
				"so later events are shown %s.%03u s ahead of it",
				format_count(ahead_ms / 1000).text,
				(unsigned int)(ahead_ms % 1000)));
}

void status_add_notices(struct collector *collector, struct session *session, struct pairs *reply)
{
	struct summary current = { 0 };

	if (session_is_open(session)) {
		scan_report(collector, session);
		scan_subscriptions(collector, session, add_losses, &current);
	}
	summary_report(&current, reply);
	summary_free(&current);
	summary_report(&session->summary, reply);
	add_clock_notice(session, reply);
	if (session->state->was_ever_started && !session->hold_cause)
		unmatched_rules_report(
			&session->unmatched,
			session->was_resumed ? "since the new daemon took over, " : "", reply);
	if (session->flight.failure)
		pairs_add(reply, "error", session->flight.failure);
	if (session->pipe_has_failed)
		pairs_add(
			reply, "error",
			"the trace did not get through whole; check the --pipe command, and make a new "
			"session");
}

static void add_process(struct pairs *reply, const struct process_status *status)
{
	pairs_adopt(reply, "process",
		    xformat("%d %d %" PRIu64 " %" PRIu64 " %" PRIu64 " %u %u %s", status->pid,
			    status->has_ended, status->events, status->lost,
			    status->has_ended ? 0 : status->events_per_second, status->buffers,
			    status->has_ended ? 0 : status->buffer_percent, status->program));
}

struct process_list {
	struct collector *collector;
	struct session *session;
	struct pairs *reply;
};

static void add_producers(struct process *process, void *context)
{
	struct process_list *list = context;
	bool is_readable = process_open(process, &list->collector->sessions, false);
	const struct lttctf_buffer_header *header = &process->file.header;
	const struct subscription *subscription = process->subscriptions[list->session->index];
	struct process_status idle = { .pid = header->pid };
	bool is_idle =
		is_readable && !process->ended_ns &&
		track_list_includes(&list->session->options.tracking, header->pid, header->program);

	FOR_EACH_PRODUCER(producer, is_readable && subscription ? subscription->producers : NULL) {
		struct process_status status = producer_status(producer);

		status.has_ended |= process->ended_ns != 0;
		is_idle &= producer->pid != header->pid;
		if (!producer_was_left(producer))
			add_process(list->reply, &status);
	}
	memcpy(idle.program, header->program, sizeof(idle.program));
	if (is_idle)
		add_process(list->reply, &idle);
	process_release(process);
}

void status_add_processes(struct collector *collector, struct session *session, struct pairs *reply)
{
	process_table_walk(&collector->processes, add_producers,
			   &(struct process_list){ collector, session, reply });
	for (uint64_t i = 0; i < session->ended_count && i < MAX_ENDED_LISTED; i++)
		add_process(reply, &session->ended[i]);
}
