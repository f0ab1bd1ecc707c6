#include "tools/sessiond/session/facts.h"

#include <uuid/uuid.h>

#include "tools/sessiond/session/history.h"

/* A server whose workers all crash at once must not fill each of their traces with the others. */
#define MAX_CAUSE_BYTES 1024

static int64_t time_of(struct session *session, uint64_t ticks)
{
	calibration_freeze(&session->state->calibration);
	return calibration_time_at(&session->state->calibration, ticks);
}

int64_t facts_time(struct session *session, const struct store *store, uint64_t ago_ns)
{
	int64_t time =
		time_of(session, calibration_now(&session->state->calibration)) - (int64_t)ago_ns;
	int64_t start = time_of(session, store->start_time);

	return store->snapshot_causes && start < time ? start : time;
}

static void add_period(struct buffer *out, struct session *session, const struct pairs *period)
{
	ctf_fact_add(out, "period", "nn", (int64_t)pairs_number(period, "period"),
		     time_of(session, pairs_number(period, "ticks")));
	for (size_t i = PERIOD_HEAD_PAIRS; i < period->count; i++) {
		const struct pair *setting = &period->items[i];
		bool is_secret = session->options.packets.encryption && pair_is(setting, "filter");

		ctf_fact_add(out, "setting", "ss", setting->name,
			     is_secret ? CTF_HIDDEN_FILTER : setting->value);
	}
}

static void add_snapshot(struct buffer *out, int64_t time, const struct buffer *causes)
{
	ctf_fact_add(out, "snapshot", "n", time);
	if (causes->size)
		buffer_add(out, causes->data, causes->size);
	else
		ctf_fact_add(out, "cause", "s", "command");
}

static void add_session(struct buffer *out, struct session *session, const struct store *store,
			uint64_t *periods_stored)
{
	const struct pairs *history = &session->history;
	char id[UUID_STR_LEN];

	uuid_unparse_lower(calibration_freeze(&session->state->calibration)->uuid, id);
	ctf_fact_add(out, "session", "ssn", id, session->options.name,
		     facts_time(session, store, 0));
	if (session->totals_were_reset)
		ctf_fact_add(out, "recovered", "n", (int64_t)session->has_earlier_trace);
	if (session->options.sample_bytes)
		ctf_fact_add(out, "sampled", "n", (int64_t)session->options.sample_bytes);
	if (session->options.scanner && !*periods_stored)
		ctf_fact_add(out, "scanning", "");
	/* A process's title may be a secret. */
	if (session->options.omission)
		ctf_fact_add(out, "omission", "s",
			     session->options.packets.encryption ?
				     "a process could not be traced, or only in part" :
				     session->options.omission);
	if (!*periods_stored && store->snapshot_causes)
		add_snapshot(out, time_of(session, store->start_time), store->snapshot_causes);
	else if (!*periods_stored && session->part_kind == PART_CHUNK)
		ctf_fact_add(out, "chunk", "nn", (int64_t)session->state->parts_finished + 1,
			     time_of(session, store->start_time));
	FOR_EACH_PAIR(pair, history) {
		struct pairs period = pair_is(pair, "period") ? pairs_section(history, pair) :
								(struct pairs){ 0 };

		if (pairs_number(&period, "period") > *periods_stored)
			add_period(out, session, &period);
	}
	*periods_stored = pairs_number(history, "period");
}

void facts_store(struct session *session, struct store *store, const struct stored_trace *trace,
		 uint64_t *periods_stored, struct buffer *lines)
{
	uint64_t periods = *periods_stored;
	struct buffer all = { 0 };

	if (!session_is_live(session)) {
		add_session(&all, session, store, &periods);
		if (lines->size)
			buffer_add(&all, lines->data, lines->size);
		if (store_put_facts(store, trace, &all) == 0)
			*periods_stored = periods;
	}
	free(all.data);
	free(lines->data);
	*lines = (struct buffer){ 0 };
}

void facts_store_in_folder(struct session *session, struct store *store, struct buffer *lines)
{
	bool holds_only_snapshots = session_is_snapshot_only(session) && !store->snapshot_causes;

	if (store->summary->totals->bytes && !holds_only_snapshots)
		facts_store(session, store, NULL, &store->periods_stored, lines);
	free(lines->data);
	*lines = (struct buffer){ 0 };
}

void facts_store_untraced(struct session *session)
{
	char *path = untraced_execs_report(&session->untraced_execs, &session->summary);
	struct buffer line = { 0 };

	if (!path)
		return;
	ctf_fact_add(&line, "untraced", "s",
		     session->options.packets.encryption ? "a program" : path);
	facts_store_in_folder(session, &session->store, &line);
	free(path);
}

void facts_add_cause(struct session *session, enum snapshot_cause cause, int32_t pid,
		     const char *program, int signal_number, const char *event)
{
	if (session->flight.causes.size < MAX_CAUSE_BYTES)
		ctf_fact_add(&session->flight.causes, "cause", "snsns", snapshot_cause_name(cause),
			     (int64_t)pid, program, (int64_t)signal_number, event);
}

void facts_store_snapshot(struct session *session)
{
	struct buffer lines = { 0 };

	add_snapshot(&lines, facts_time(session, &session->store, 0), &session->flight.causes);
	facts_store_in_folder(session, &session->store, &lines);
}
