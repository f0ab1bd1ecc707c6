#include "tools/sessiond/control/status.h"

#include <inttypes.h>

#include "tools/common/units.h"
#include "tools/sessiond/collector/scan.h"

void status_add_summary(const struct daemon *daemon, const struct session *session,
			struct pairs *reply)
{
	static const char *const phases[] = { "stopped", "running", "closing" };
	const struct session_state *state = session->state;
	/* The command takes parts for chunks, unless the session is still a flight recorder. */
	bool shows_parts = session->part_kind == PART_CHUNK || session->options.flight;
	uint64_t now = lttctf_monotonic_ns();

	pairs_add(reply, "session", session->options.name);
	pairs_add(reply, "phase",
		  session->kind == SESSION_WATCH ? "watching" : phases[state->phase % 3]);
	pairs_add_number(reply, "is-current", daemon->ledger->current_id == session->settings.id);
	pairs_add_number(reply, "was-never-started", !state->was_ever_started);
	pairs_add_number(reply, "stops-in-ns",
			 state->stop_at_ns > now ? state->stop_at_ns - now : 0);
	pairs_add_number(reply, "parts", shows_parts ? state->parts_finished : 0);
	pairs_add_number(reply, "parts-removed", shows_parts ? state->parts_removed : 0);
	pairs_add_number(reply, "hits-passed-over", session->flight.hits_passed_over);
	pairs_add_number(reply, "is-flight", session->options.flight);
	pairs_add_number(reply, "buffer-bytes", session->options.buffer_size);
	pairs_add(reply, "policy", on_full_name(session->options.on_full));
	totals_report(&state->totals, reply);
	session_options_describe(&session->options, reply);
	pairs_add_all(reply, &session->flight.crashes);
}

static void tell_losses(struct process *process, struct family *family, void *tally)
{
	(void)process;
	trace_map_tell_losses(&family->traces, tally);
}

static void tell_of_lead(const struct session *session, struct pairs *reply)
{
	uint64_t lead_ms =
		(session->state->calibration.lead_ns + LTTCTF_NS_PER_MS / 2) / LTTCTF_NS_PER_MS;

	if (lead_ms)
		pairs_give(reply, "notice",
			   xformat("the system clock was set back; a trace's time never decreases, "
				   "so later events are shown %s.%03u s ahead of it",
				   format_count(lead_ms / 1000).text,
				   (unsigned int)(lead_ms % 1000)));
}

void status_add_notices(struct collector *collector, struct session *session, struct pairs *reply)
{
	struct tally present = { 0 };

	if (session_is_open(session)) {
		round_report(collector, session);
		round_of_families(collector, session, tell_losses, &present);
	}
	tally_report(&present, reply);
	tally_free(&present);
	tally_report(&session->tally, reply);
	tell_of_lead(session, reply);
	if (session->state->was_ever_started)
		audit_report(&session->audit,
			     session->was_resumed ? "since the new daemon took over, " : "", reply);
	if (session->flight.failure)
		pairs_add(reply, "error", session->flight.failure);
	if (session->pipe_has_failed)
		pairs_add(
			reply, "error",
			"the trace did not get through whole; check the --pipe command, and make a new "
			"session");
}

static void add_process(struct pairs *reply, const struct writer_status *status)
{
	pairs_give(reply, "process",
		   xformat("%d %d %" PRIu64 " %" PRIu64 " %" PRIu64 " %u %u %s", status->pid,
			   status->has_ended, status->events, status->lost,
			   status->has_ended ? 0 : status->events_per_second, status->buffers,
			   status->has_ended ? 0 : status->buffer_percent, status->program));
}

struct census {
	struct collector *collector;
	struct session *session;
	struct pairs *reply;
};

static void add_writers(struct process *process, void *context)
{
	struct census *census = context;
	bool is_readable = process_visit(process, &census->collector->table, false);
	const struct lttctf_buffer_header *header = &process->file.header;
	const struct family *family = process->families[census->session->index];
	struct writer_status silent = { .pid = header->pid };
	bool is_silent =
		is_readable && !process->ended_ns &&
		track_list_takes(&census->session->options.tracking, header->pid, header->program);

	FOR_EACH_WRITER(writer, is_readable && family ? family->writers : NULL) {
		struct writer_status status = writer_status(writer);

		status.has_ended |= process->ended_ns != 0;
		is_silent &= writer->pid != header->pid;
		add_process(census->reply, &status);
	}
	memcpy(silent.program, header->program, sizeof(silent.program));
	if (is_silent)
		add_process(census->reply, &silent);
	process_leave(process);
}

void status_add_processes(struct collector *collector, struct session *session, struct pairs *reply)
{
	fleet_walk(&collector->fleet, add_writers, &(struct census){ collector, session, reply });
	for (uint64_t i = 0; i < session->departures && i < DEPARTURES_KEPT; i++)
		add_process(reply, &session->departed[i]);
}
