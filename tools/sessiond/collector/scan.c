#include "tools/sessiond/collector/scan.h"

#include "tools/common/units.h"
#include "tools/sessiond/drain/crashes.h"

struct round {
	struct collector *collector;
	struct session *session;
	enum drain_reach reach;
	bool is_census;
	bool is_complete;
	family_callback *visit;
	void *context;
};

static void finish_family(struct round *round, struct process *process, struct family *family)
{
	struct session *session = family->traces.session;

	if (!process->error && !session_keeps_events(session))
		harvest_all(family, &round->collector->workspace, true);
	process_end_family(process, session);
	process_drop_family(process, session->index);
}

/* Only a session that promises to wait keeps an ended process's memory for a slow link. */
static bool can_finish(struct round *round, struct family *family)
{
	const struct session *session = family->traces.session;

	if (session_keeps_events(session))
		return !family->drains && !trace_map_ringless_events(&family->traces);
	if (harvest(family, &round->collector->workspace, DRAIN_ALL) ||
	    (session->store.kind == STORE_LINK && session->options.on_full != LTTCTF_ON_FULL_WAIT))
		return true;
	round->is_complete = false;
	return false;
}

static void collect_family(struct round *round, struct process *process, struct family *family)
{
	bool ticks = round->reach != DRAIN_FULL_SUB_BUFFERS;

	if (!process->error && family->traces.session->options.flight &&
	    (ticks || process->ended_ns))
		flight_look_for_crashes(family, process->ended_ns, round->is_census);
	if (process->ended_ns) {
		if (process->error || can_finish(round, family))
			finish_family(round, process, family);
	} else if (!process->error) {
		round->is_complete &= harvest(family, &round->collector->workspace, round->reach);
		if (ticks)
			writers_sample_rates(family->writers);
	}
}

static void collect_process(struct process *process, void *context)
{
	struct round *round = context;
	bool is_suspect = !process->ended_ns && fleet_suspects_end(process);

	process_visit(process, &round->collector->table, round->is_census || is_suspect);
	for (int i = 0; i < LTTCTF_MAX_SESSIONS; i++) {
		if (process->families[i])
			collect_family(round, process, process->families[i]);
	}
	process_leave(process);
}

bool round_collect(struct collector *collector, enum drain_reach reach, bool is_census)
{
	struct round round = { collector, .reach = reach, .is_census = is_census,
			       .is_complete = true };

	fleet_walk(&collector->fleet, collect_process, &round);
	FOR_EACH_SESSION(session, &collector->table) {
		/* A flight recorder reads a journal only when its process has ended. */
		if (is_census && !session->options.flight)
			escapes_thin(&session->escapes);
	}
	return round.is_complete;
}

static void visit_family(struct process *process, void *context)
{
	struct round *round = context;
	bool is_readable = process_visit(process, &round->collector->table, false);
	struct family *family = process->families[round->session->index];

	if (is_readable && family)
		round->visit(process, family, round->context);
	process_leave(process);
}

void round_of_families(struct collector *collector, struct session *session, family_callback *visit,
		       void *context)
{
	struct round round = { collector, session, .visit = visit, .context = context };

	fleet_walk(&collector->fleet, visit_family, &round);
}

static void flush_family(struct process *process, struct family *family, void *context)
{
	struct round *round = context;

	(void)process;
	if (harvest(family, &round->collector->workspace, round->reach))
		harvest_settle(family, &round->collector->workspace, false);
	else
		round->is_complete = false;
}

static void count_lost_without_file(struct collector *collector, struct session *session)
{
	uint64_t count = atomic_exchange(
		&collector->workspace.doorbell->lost_without_file[session->index], 0);

	if (!count)
		return;
	session->state->totals.lost += count;
	session->state->totals.unshown += count;
	tally_add_notice(&session->tally, count,
			 xformat("%s %s lost in processes that could make no buffer file; raise "
				 "ulimit -f, ulimit -n or the size of /dev/shm",
				 format_count(count).text,
				 plural(count, "event was", "events were")));
}

bool round_flush(struct collector *collector, struct session *session, enum drain_reach reach)
{
	struct round round = { collector, .reach = reach, .is_complete = true };

	fleet_scan(&collector->fleet);
	round_collect(collector, DRAIN_ALL, true);
	if (!session->options.flight)
		round_of_families(collector, session, flush_family, &round);
	count_lost_without_file(collector, session);
	return round.is_complete;
}

static void report_process(struct process *process, void *context)
{
	struct round *round = context;

	if (process->ended_ns)
		return;
	process_visit(process, &round->collector->table, false);
	process_report_to(process, round->session);
	process_leave(process);
}

void round_report(struct collector *collector, struct session *session)
{
	struct round round = { collector, .session = session };

	fleet_walk(&collector->fleet, report_process, &round);
	count_lost_without_file(collector, session);
}

static void end_process(struct process *process, void *context)
{
	struct round *round = context;

	process_visit(process, &round->collector->table, false);
	if (process->families[round->session->index])
		finish_family(round, process, process->families[round->session->index]);
	process_leave(process);
}

void round_end_session(struct collector *collector, struct session *session)
{
	struct round round = { collector, .session = session };

	round_report(collector, session);
	fleet_walk(&collector->fleet, end_process, &round);
}
