#include "tools/sessiond/control/lifecycle.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "liblttctf/shared/call-table.h"
#include "tools/common/message.h"
#include "tools/common/units.h"
#include "tools/sessiond/collector/chunks.h"
#include "tools/sessiond/collector/flight.h"
#include "tools/sessiond/collector/guest-doorbells.h"
#include "tools/sessiond/collector/guests.h"
#include "tools/sessiond/collector/scan.h"
#include "tools/sessiond/control/retention.h"
#include "tools/sessiond/control/saved-key.h"
#include "tools/sessiond/session/control-file.h"
#include "tools/sessiond/session/facts.h"
#include "tools/sessiond/session/history.h"
#include "tools/sessiond/session/orphan-losses.h"
#include "tools/sessiond/collector/probe-link.h"

#define PIPE_TIMEOUT_SECONDS 10

void lifecycle_publish(struct daemon *daemon)
{
	FOR_EACH_SESSION(session, &daemon->collector->sessions) {
		if (!history_update(session, daemon->rundir))
			continue;
		FOR_EACH_SESSION(other, &daemon->collector->sessions)
			other->rule_changes += other->watched == session;
	}
	control_file_publish(daemon->control, &daemon->collector->sessions);
	guests_publish(daemon->collector);
	/* Before that, not all sessions may be loaded, and collecting could lose their events. */
	if (daemon->is_discovering)
		probe_link_update(daemon->collector);
}

static char *save_settings(struct daemon *daemon, const struct session *session)
{
	struct pairs settings = { 0 };
	int result;

	if (!control_file_has_room(&daemon->collector->sessions))
		return xformat(
			"the patterns take more than the limit of %s, with their filters and "
			"for all sessions together; use globs to make them fewer",
			format_size(LTTCTF_RULE_BYTES).text);
	session_options_describe(&session->options, &settings);
	saved_key_add(&settings, &session->options);
	result = saved_state_store_settings(daemon->rundir, session->index, &settings);
	pairs_free(&settings);
	return result < 0 ? xformat("cannot keep the session's settings in %s: %s; %s",
				    daemon->rundir_path, strerror(-result),
				    advice_for(-result, "make room there")) :
			    NULL;
}

static bool writes_to(const struct session *session, const char *path)
{
	struct stat own;
	struct stat other;

	return path && fstat(session->store.directory, &own) == 0 && stat(path, &other) == 0 &&
	       own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

static char *check_conflicts(const struct session_table *table, const struct session *session)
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
	session_open_sender(session, copy);
	return NULL;
}

char *lifecycle_add(struct daemon *daemon, struct session *session, int watcher)
{
	struct session_table *table = &daemon->collector->sessions;
	struct lttctf_doorbell *doorbell = &daemon->control->doorbell;
	char *error = check_conflicts(table, session);
	unsigned int index = session_table_free_index(table);

	if (!error && index == LTTCTF_MAX_SESSIONS)
		error = xformat(
			"there can be %d sessions at once, and each `watch`, `top` or `metrics` counts as one; "
			"destroy one that `lttctf list` shows",
			LTTCTF_MAX_SESSIONS);
	if (error)
		return error;
	session_attach_state(session, daemon->saved, index, true);
	table->slots[index] = session;
	error = save_settings(daemon, session);
	if (!error)
		error = watcher >= 0 ? open_watcher(session, watcher) : session_open_store(session);
	if (error) {
		table->slots[index] = NULL;
		saved_state_remove(daemon->saved, daemon->rundir, index);
		return error;
	}
	guest_doorbells_collect(daemon->collector);
	doorbell->lost_without_file[index] = 0;
	doorbell->trigger_hits[index] = doorbell->first_trigger[index] = 0;
	doorbell->snapshot_calls[index] = doorbell->first_caller[index] = 0;
	session->state->id = session->settings.id;
	lifecycle_publish(daemon);
	daemon_discover(daemon);
	return NULL;
}

static void swap_rules_and_tracking(struct session_options *one, struct session_options *other)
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
		swap_rules_and_tracking(&session->options, &changed);
		error = save_settings(daemon, session);
		if (error)
			swap_rules_and_tracking(&session->options, &changed);
	}
	session_options_free(&changed);
	pairs_free(&present);
	pairs_free(&all);
	unmatched_rules_update(&session->unmatched, &session->options.rules);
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
	session->flight.reports_crashes = true;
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
	if (session->hold_cause)
		return true;
	while (!scan_flush(collector, session, DRAIN_ALL)) {
		if (!store_is_full(&session->store))
			return false;
		chunk_rotate(collector, session);
	}
	if (session->options.flight)
		flight_flush(collector, session);
	session->flight.reports_crashes = false;
	if (session->store.kind == STORE_PIPE)
		pipe_sender_poll(&session->sender, &session->state->totals);
	return !session->sender.queue.first;
}

bool lifecycle_pipe_timed_out(struct session *session)
{
	struct pipe_sender *sender = &session->sender;
	uint64_t bytes_read = pipe_sender_bytes_read(sender);
	uint64_t now = lttctf_monotonic_ns();

	/* A pipe that stalled long ago may be about to move, so each wait gets its full time. */
	if (!session->wait_began_ns || bytes_read != sender->bytes_read_before)
		session->wait_began_ns = now;
	sender->bytes_read_before = bytes_read;
	return now - session->wait_began_ns > PIPE_TIMEOUT_SECONDS * LTTCTF_NS_PER_SECOND &&
	       pipe_sender_has_unread_bytes(sender);
}

void lifecycle_ask_again(const struct session *session, struct pairs *reply)
{
	pid_t pid = session->pipe_command.pid ?: session->rotate_command.pid;
	const char *option = session->options.pipe ? "--pipe" : "--on-rotate";
	const char *rest = session_is_live(session) ? "the last events to be shown" :
						      "the last of the trace to be shipped";

	pairs_adopt(reply, "again",
		    pid ? xformat("the %s command (process group %d)", option, pid) :
			  xstrdup(rest));
	pairs_add_number(reply, "progress",
			 pipe_sender_bytes_read(&session->sender) + session->state->parts_handled);
}

void lifecycle_abort_pipe(struct session *session)
{
	session->sender.queue.error = ETIMEDOUT;
	pipe_sender_poll(&session->sender, &session->state->totals);
	shell_command_kill(&session->pipe_command);
}

static void close_session(struct daemon *daemon, struct session *session)
{
	struct collector *collector = daemon->collector;

	session->is_closed = true;
	scan_end_session(collector, session);
	store_release_space(&session->store);
	if (!session_is_snapshot_only(session))
		orphan_losses_store(session, &session->store);
	facts_store_untraced(session);
	if (session->part_kind == PART_CHUNK &&
	    (session_options_has_chunks(&session->options) || session->state->parts_finished))
		chunk_rotate(collector, session);
	if (session->store.kind == STORE_PIPE)
		pipe_sender_send(&session->sender,
				 (struct frame_head){ .kind = FRAME_END,
						      .number = session->state->totals.lost },
				 "", 0, 0);
	session->state->phase = PHASE_CLOSING;
	lifecycle_publish(daemon);
}

/* The command may exit with 0 and leave bytes unread. Returns false until we know. */
static bool check_pipe_result(struct session *session)
{
	bool has_unread_bytes = pipe_sender_has_unread_bytes(&session->sender);

	if (has_unread_bytes && session->pipe_command.pid)
		return false;
	session->pipe_has_failed |= has_unread_bytes || session->sender.queue.error;
	return true;
}

bool lifecycle_finish(struct daemon *daemon, struct session *session)
{
	if (lifecycle_pipe_timed_out(session)) {
		if (session->options.pipe)
			summary_add_notice(
				&session->summary, UINT64_MAX,
				xformat("the --pipe command read nothing for %d s, so it was ended",
					PIPE_TIMEOUT_SECONDS));
		lifecycle_abort_pipe(session);
	}
	if (session_is_open(session)) {
		if (!lifecycle_stop(daemon, session))
			return false;
		close_session(daemon, session);
	}
	if (session->store.kind == STORE_PIPE)
		pipe_sender_poll(&session->sender, &session->state->totals);
	if (session->sender.queue.first || (session->options.pipe && !check_pipe_result(session)))
		return false;
	send_queue_close(&session->sender.queue);
	return !session->pipe_command.pid && retention_is_done(session);
}

void lifecycle_remove(struct daemon *daemon, struct session *session)
{
	struct session_table *table = &daemon->collector->sessions;
	bool has_recordings = false;

	FOR_EACH_SESSION(other, table) {
		if (other->watched == session) {
			other->watched = NULL;
			other->should_end = true;
		}
	}
	table->slots[session->index] = NULL;
	FOR_EACH_SESSION(other, table)
		has_recordings |= session_is_recording(other);
	/* A command that is killed cannot remove its table of --call. */
	if (session->kind == SESSION_TEMPORARY && !has_recordings)
		unlinkat(daemon->rundir, LTTCTF_CALLS_NAME, 0);
	saved_state_remove(daemon->saved, daemon->rundir, session->index);
	lifecycle_publish(daemon);
	guests_remove_unused(daemon->collector);
	session_free(session);
}
