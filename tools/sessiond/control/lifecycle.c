#include "tools/sessiond/control/lifecycle.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "tools/common/message.h"
#include "tools/common/units.h"
#include "tools/sessiond/collector/chunks.h"
#include "tools/sessiond/collector/flight.h"
#include "tools/sessiond/collector/scan.h"
#include "tools/sessiond/control/retention.h"
#include "tools/sessiond/session/control-file.h"
#include "tools/sessiond/session/orphan-losses.h"

#define WATCH_BACKLOG ((uint64_t)256 << 10)
#define LINK_PATIENCE_NS (10 * LTTCTF_NS_PER_SECOND)

void lifecycle_publish(struct daemon *daemon)
{
	control_file_publish(daemon->control, &daemon->collector->table);
}

static char *keep_settings(struct daemon *daemon, const struct session *session)
{
	struct pairs settings = { 0 };
	int result;

	if (!control_file_has_room(&daemon->collector->table))
		return xformat(
			"the patterns take more than the limit of %s, with their filters and "
			"for all sessions together; use globs to make them fewer",
			format_size(LTTCTF_RULE_BYTES).text);
	session_options_describe(&session->options, &settings);
	result = ledger_store_settings(daemon->rundir, session->index, &settings);
	pairs_free(&settings);
	return result < 0 ? xformat("cannot keep the session's settings in %s: %s; %s",
				    daemon->rundir_path, strerror(-result),
				    way_out_of(-result, "make room there")) :
			    NULL;
}

static bool writes_to(const struct session *session, const char *path)
{
	struct stat own;
	struct stat other;

	return path && fstat(session->store.directory, &own) == 0 && stat(path, &other) == 0 &&
	       own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

static char *check_clashes(const struct session_table *table, const struct session *session)
{
	const char *name = session->options.name;

	FOR_EACH_SESSION(other, table) {
		if (session->kind != SESSION_WATCH && other->kind != SESSION_WATCH &&
		    strcmp(name, other->options.name) == 0)
			return xformat(
				"there is a session \"%s\" already; choose another name, or run "
				"`lttctf destroy %s`",
				name, name);
		if (writes_to(other, session->options.output))
			return xformat(
				"session \"%s\" writes to %s; choose another directory with -o",
				other->options.name, session->options.output);
	}
	return NULL;
}

static char *open_watcher(struct session *session, int watcher)
{
	int copy = frame_prepare() ? -1 : fcntl(watcher, F_DUPFD_CLOEXEC, 0);

	if (copy < 0)
		return xformat("cannot watch: %s", frame_prepare() ?: strerror(errno));
	session_open_link(session, copy, WATCH_BACKLOG);
	return NULL;
}

char *lifecycle_add(struct daemon *daemon, struct session *session, int watcher)
{
	struct session_table *table = &daemon->collector->table;
	struct lttctf_doorbell *doorbell = &daemon->control->doorbell;
	char *error = check_clashes(table, session);
	unsigned int index = session_table_free_index(table);

	if (!error && index == LTTCTF_MAX_SESSIONS)
		error = xformat(
			"there can be %d sessions at once, and each `lttctf watch` counts as one; "
			"destroy one that `lttctf list` shows",
			LTTCTF_MAX_SESSIONS);
	if (error)
		return error;
	session_place(session, daemon->ledger, index, true);
	table->sessions[index] = session;
	error = keep_settings(daemon, session);
	if (!error)
		error = watcher >= 0 ? open_watcher(session, watcher) : session_open_store(session);
	if (error) {
		table->sessions[index] = NULL;
		ledger_forget(daemon->ledger, daemon->rundir, index);
		return error;
	}
	doorbell->lost_without_file[index] = 0;
	doorbell->trigger_hits[index] = 0;
	doorbell->snapshot_calls[index] = 0;
	session->state->id = session->settings.id;
	lifecycle_publish(daemon);
	daemon_discover(daemon);
	return NULL;
}

static void swap_choices(struct session_options *one, struct session_options *other)
{
	struct session_options held = *one;

	one->rules = other->rules;
	one->tracking = other->tracking;
	other->rules = held.rules;
	other->tracking = held.tracking;
}

char *lifecycle_change(struct daemon *daemon, struct session *session, const struct pairs *settings)
{
	struct session_options changed;
	struct pairs present = { 0 };
	struct pairs all = { 0 };
	char *error;

	session_options_describe(&session->options, &present);
	pairs_add_all(&present, settings);
	FOR_EACH_PAIR(pair, &present) {
		if (is_rule_setting(pair->name) || is_track_setting(pair->name) ||
		    pair_is(pair, "flight"))
			pairs_add(&all, pair->name, pair->value);
	}
	session_options_init(&changed, session->options.on_full);
	error = session_options_set_all(&changed, &all);
	if (!error) {
		swap_choices(&session->options, &changed);
		error = keep_settings(daemon, session);
		if (error)
			swap_choices(&session->options, &changed);
	}
	session_options_free(&changed);
	pairs_free(&present);
	pairs_free(&all);
	audit_follow_rules(&session->audit, &session->options.rules);
	lifecycle_publish(daemon);
	return error;
}

void lifecycle_start(struct daemon *daemon, struct session *session, uint64_t length_ns)
{
	uint64_t now = lttctf_monotonic_ns();

	if (session->state->phase != PHASE_RUNNING)
		session->chunk_began_ns = now;
	session->state->stop_at_ns = length_ns ? now + length_ns : 0;
	session->state->phase = PHASE_RUNNING;
	session->state->was_ever_started = true;
	session->flight.heeds_crashes = true;
	lifecycle_publish(daemon);
}

bool lifecycle_stop(struct daemon *daemon, struct session *session)
{
	struct collector *collector = daemon->collector;

	session->state->stop_at_ns = 0;
	if (session->state->phase == PHASE_RUNNING) {
		session->state->phase = PHASE_STOPPED;
		lifecycle_publish(daemon);
	}
	while (!round_flush(collector, session, DRAIN_ALL)) {
		if (!store_is_full(&session->store))
			return false;
		chunk_rotate(collector, session);
	}
	if (session->options.flight)
		flight_catch_up(collector, session);
	session->flight.heeds_crashes = false;
	if (session->store.kind == STORE_LINK)
		link_tend(&session->link, &session->state->totals);
	return !session->link.outbox.first;
}

bool lifecycle_is_stuck(struct session *session)
{
	uint64_t now = lttctf_monotonic_ns();

	/* A link that stalled long ago may be about to move again, so each wait gets its full time.
	 */
	if (!session->awaited_since_ns)
		session->awaited_since_ns = now;
	return now - session->awaited_since_ns > LINK_PATIENCE_NS &&
	       link_stalled_ns(&session->link) > LINK_PATIENCE_NS;
}

void lifecycle_cut_link(struct session *session)
{
	session->link.outbox.error = ETIMEDOUT;
	link_tend(&session->link, &session->state->totals);
	command_kill(&session->pipe);
}

static void close_session(struct daemon *daemon, struct session *session)
{
	struct collector *collector = daemon->collector;

	session->is_closed = true;
	round_end_session(collector, session);
	store_release_room(&session->store);
	if (!session_keeps_events(session))
		leftovers_store(session, &session->store);
	if (session->part_kind == PART_CHUNK &&
	    (session_options_rotate(&session->options) || session->state->parts_finished))
		chunk_rotate(collector, session);
	escapes_report(&session->escapes, &session->tally);
	if (session->store.kind == STORE_LINK)
		link_send(&session->link,
			  (struct frame_head){ .kind = FRAME_END,
					       .number = session->state->totals.lost },
			  "", 0, 0);
	session->state->phase = PHASE_CLOSING;
	lifecycle_publish(daemon);
}

/* A command may exit with 0 and yet leave bytes unread. Returns false while that is open. */
static bool judge_pipe(struct session *session)
{
	bool has_unread_bytes = link_has_unread_bytes(&session->link);

	if (has_unread_bytes && session->pipe.pid)
		return false;
	session->pipe_has_failed |= has_unread_bytes || session->link.outbox.error;
	return true;
}

bool lifecycle_wind_down(struct daemon *daemon, struct session *session)
{
	if (lifecycle_is_stuck(session))
		lifecycle_cut_link(session);
	if (session_is_open(session)) {
		if (!lifecycle_stop(daemon, session))
			return false;
		close_session(daemon, session);
	}
	if (session->store.kind == STORE_LINK)
		link_tend(&session->link, &session->state->totals);
	if (session->link.outbox.first || (session->options.pipe && !judge_pipe(session)))
		return false;
	outbox_close(&session->link.outbox);
	return !session->pipe.pid && shipping_is_done(session);
}

void lifecycle_remove(struct daemon *daemon, struct session *session)
{
	struct session_table *table = &daemon->collector->table;

	FOR_EACH_SESSION(other, table) {
		if (other->leader == session) {
			other->leader = NULL;
			other->is_unwanted = true;
		}
	}
	table->sessions[session->index] = NULL;
	ledger_forget(daemon->ledger, daemon->rundir, session->index);
	lifecycle_publish(daemon);
	session_free(session);
}
