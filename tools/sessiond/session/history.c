#include "tools/sessiond/session/history.h"

#include <unistd.h>

#include "tools/protocol/pairs-file.h"

#define MAX_PERIODS 32

static char *file_name(const struct session *session)
{
	return xformat("history-%u", session->index);
}

/* The file ends with the session's id, since an earlier session may have left it. */
static void load(struct session *session, int rundir)
{
	char *name = file_name(session);

	session->history = pairs_file_load(rundir, name);
	if (pairs_number(&session->history, "session") != session->settings.id)
		pairs_free(&session->history);
	pairs_remove(&session->history, "session");
	free(name);
}

static void save(struct session *session, int rundir)
{
	char *name = file_name(session);

	pairs_add_number(&session->history, "session", session->settings.id);
	if (session->is_closed || pairs_file_store(rundir, name, &session->history) < 0)
		unlinkat(rundir, name, 0);
	pairs_remove(&session->history, "session");
	free(name);
}

/* Keeps the periods from this serial number on that began before these ticks. */
static void keep_periods(struct pairs *history, uint64_t first, uint64_t before)
{
	struct pairs kept = { 0 };

	FOR_EACH_PAIR(pair, history) {
		struct pairs period = pair_is(pair, "period") ? pairs_section(history, pair) :
								(struct pairs){ 0 };

		if (period.count && pairs_number(&period, "period") >= first &&
		    pairs_number(&period, "ticks") < before)
			pairs_add_all(&kept, &period);
	}
	pairs_free(history);
	*history = kept;
}

static bool is_in_force(const struct pairs *history, const struct pairs *settings)
{
	size_t start = history->count;

	while (start && !pair_is(&history->items[start - 1], "ticks"))
		start--;
	if (history->count - start != settings->count)
		return false;
	for (size_t i = 0; i < settings->count; i++) {
		const struct pair *old = &history->items[start + i];

		if (!pair_is(old, settings->items[i].name) ||
		    strcmp(old->value, settings->items[i].value) != 0)
			return false;
	}
	return true;
}

/* Returns false if the settings are those of the latest period. */
static bool add_period(struct pairs *history, uint64_t ticks, const struct pairs *settings)
{
	uint64_t serial = pairs_number(history, "period") + 1;

	if (is_in_force(history, settings))
		return false;
	pairs_add_number(history, "period", serial);
	pairs_add_number(history, "ticks", ticks);
	pairs_add_all(history, settings);
	if (serial > MAX_PERIODS)
		keep_periods(history, serial - MAX_PERIODS + 1, UINT64_MAX);
	return true;
}

static bool add_present(struct session *session)
{
	const struct session_options *options = &session->options;
	struct pairs settings = { 0 };
	bool is_new;

	if (session->state->phase == PHASE_RUNNING && options->rules.count) {
		for (size_t i = 0; i < options->rules.count; i++)
			rule_describe(&options->rules.items[i], &settings);
		track_list_describe(&options->tracking, &settings);
	}
	is_new = add_period(&session->history, calibration_now(&session->state->calibration),
			    &settings);
	pairs_free(&settings);
	return is_new;
}

bool history_update(struct session *session, int rundir)
{
	bool has_changed;

	if (session->kind == SESSION_WATCH)
		return false;
	if (session->was_resumed && !session->history.count)
		load(session, rundir);
	has_changed = add_present(session);
	if (has_changed || session->is_closed)
		save(session, rundir);
	return has_changed;
}

void history_clear(struct session *session, int rundir)
{
	uint64_t since = session->part_kind == PART_CHUNK && session->state->parts_finished ?
				 session->store.start_time :
				 0;

	keep_periods(&session->history, 0, since);
	add_period(&session->history, since, &(struct pairs){ 0 });
	add_present(session);
	save(session, rundir);
}
