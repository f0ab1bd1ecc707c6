#include "tools/sessiond/control/resume.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "liblttctf/shared/rules.h"
#include "tools/protocol/final-reply.h"
#include "tools/sessiond/collector/chunks.h"
#include "tools/sessiond/control/lifecycle.h"
#include "tools/sessiond/control/saved-key.h"
#include "tools/sessiond/session/parts.h"

static void drop_session(struct daemon *daemon, unsigned int index, const char *name, char *error)
{
	pairs_adopt(&daemon->pending_notices, "notice",
		    xformat("the daemon had been killed, and session \"%s\" cannot go on: %s; "
			    "what its buffers held is lost, so create it again",
			    name ?: "?", error));
	free(error);
	daemon->collector->sessions.slots[index] = NULL;
	saved_state_remove(daemon->saved, daemon->rundir, index);
}

static void load_session(struct daemon *daemon, unsigned int index)
{
	const struct session_state *state = &daemon->saved->sessions[index];
	struct pairs settings = saved_state_load_settings(daemon->rundir, index);
	char *error = NULL;
	struct session *session;

	saved_key_remove(&settings);
	session = settings.count ? session_create(&settings, state->kind, &error) : NULL;
	if (session) {
		session_attach_state(session, daemon->saved, index, false);
		totals_lose_unsent(&session->state->totals);
		if (state->pending_snapshot <= SNAPSHOT_OF_SHUTDOWN)
			session->flight.requested = state->pending_snapshot;
		daemon->collector->sessions.slots[index] = session;
	} else {
		drop_session(daemon, index, pairs_find(&settings, "name"),
			     error ?: xstrdup("its settings are gone"));
	}
	pairs_free(&settings);
}

static void load_sessions(struct daemon *daemon)
{
	struct pairs final_reply = final_reply_load(daemon->rundir);

	for (unsigned int i = 0; i < LTTCTF_MAX_SESSIONS; i++) {
		const struct session_state *state = &daemon->saved->sessions[i];

		if (!state->id || state->kind == SESSION_WATCH ||
		    final_reply_ends_session(&final_reply, state->id))
			saved_state_remove(daemon->saved, daemon->rundir, i);
		else
			load_session(daemon, i);
	}
	pairs_free(&final_reply);
}

/* A partial snapshot is kept, since its events may have been overwritten in the rings by now. */
static void mark_as_partial(struct daemon *daemon, const struct session *session, const char *path)
{
	char *name = part_next_name(session, "partial");
	char *new_path = xformat("%s/%s", session->store.path, name);

	pairs_adopt(&daemon->pending_notices, "notice",
		    xformat("the daemon was killed while it wrote %s, which may lack events that "
			    "it does not count; later snapshots are whole",
			    rename(path, new_path) == 0 ? new_path : path));
	free(new_path);
	free(name);
}

/* Without this, the next part would get the same number, and --on-rotate would miss one. */
static void finish_interrupted_part(struct daemon *daemon, struct session *session)
{
	char *path = part_find(session, session->state->parts_finished + 1);

	if (path && rmdir(path) < 0) {
		if (session_is_snapshot_only(session))
			mark_as_partial(daemon, session, path);
		part_mark_finished(daemon->collector, session);
	}
	free(path);
}

/* A trace under two keys could be read with neither, so only a new trace may have another. */
static char *load_key(struct daemon *daemon, struct session *session, bool is_for_new_trace)
{
	struct pairs settings = saved_state_load_settings(daemon->rundir, session->index);
	enum key_state state = saved_key_load(&settings, &session->options);
	const char *path = pairs_find(&settings, "key-file");
	char *error = NULL;

	/* Without its settings, an encrypted session would go on unencrypted. */
	if (!settings.count && session->state->id)
		error = xstrdup("its settings are gone");
	else if (state == KEY_IS_MISSING)
		error = xformat("its key file %s is missing, or holds no key", path);
	else if (state == KEY_HAS_CHANGED && !is_for_new_trace)
		error = xformat("the key in %s has changed", path);
	else if (state == KEY_HAS_CHANGED)
		pairs_adopt(&daemon->pending_notices, "notice",
			    xformat("the key in %s has changed; what is recovered has the new key, "
				    "and the earlier trace of session \"%s\" has the old one",
				    path, session->options.name));
	pairs_free(&settings);
	return error;
}

static char *open_store(struct daemon *daemon, struct session *session)
{
	char *error;

	if (session->options.output)
		mkdir(session->options.output, S_IRWXU);
	error = session_open_store(session);
	if (error)
		send_queue_close(&session->sender.queue);
	else
		finish_interrupted_part(daemon, session);
	return error;
}

static void report_resumed(struct daemon *daemon, const struct session *session)
{
	if (!session_is_recording(session))
		pairs_adopt(
			&daemon->pending_notices, "notice",
			xformat("the daemon had been killed; a new one has resumed session \"%s\"",
				session->options.name));
	if (session->options.pipe)
		pairs_add(
			&daemon->pending_notices, "notice",
			"the new daemon runs the --pipe command again; if that replaces a file, as "
			"> does and >> does not, what was sent before is gone");
}

static void try_to_resume(struct daemon *daemon, struct session *session)
{
	char *cause = load_key(daemon, session, false) ?: open_store(daemon, session);

	if (!cause)
		report_resumed(daemon, session);
	else if (!session->hold_cause)
		pairs_adopt(
			&daemon->pending_notices, "notice",
			xformat("the daemon had been killed, and a new one cannot resume session "
				"\"%s\" yet: %s",
				session->options.name, cause));
	free(session->hold_cause);
	session->hold_cause = cause;
}

void resume_sessions(struct daemon *daemon)
{
	/* Load them all first, because a removal publishes the rules of all that are loaded. */
	load_sessions(daemon);
	FOR_EACH_SESSION(session, &daemon->collector->sessions) {
		if (session->is_closed && (session->options.pipe || session->options.viewer))
			lifecycle_remove(daemon, session);
		else
			try_to_resume(daemon, session);
	}
	lifecycle_publish(daemon);
	daemon_discover(daemon);
}

void resume_held_sessions(struct daemon *daemon)
{
	FOR_EACH_SESSION(session, &daemon->collector->sessions) {
		if (session->hold_cause)
			try_to_resume(daemon, session);
	}
}

char *resume_describe_hold(const struct daemon *daemon, const struct session *session)
{
	return xformat(
		"session \"%s\" is on hold, and its events stay in their buffers: %s; put "
		"that right, or run %s`lttctf recover -o DIR` to store them in a new trace%s",
		session->options.name, session->hold_cause,
		daemon->is_private ? "" : "`lttctf shutdown` and then ",
		pairs_find(&session->options.given, "key-file") ?
			", under any key that the key file then holds" :
			"");
}

static void recreate_session(struct daemon *daemon, const struct lttctf_session_settings *settings)
{
	struct session_table *table = &daemon->collector->sessions;
	struct pairs named = { 0 };
	struct session *session;
	unsigned int index = session_table_free_index(table);
	char *error = NULL;

	if (index == LTTCTF_MAX_SESSIONS)
		return;
	pairs_adopt(&named, "name", xformat("unknown-%u", index));
	session = must_have(session_create(&named, SESSION_NAMED, &error));
	pairs_free(&named);
	session_attach_state(session, daemon->saved, index, true);
	session->settings = *settings;
	session->was_resumed = true;
	calibration_start(&session->state->calibration, settings->clock);
	session->state->calibration.earliest = 0;
	table->slots[index] = session;
}

static bool is_last_published(const struct daemon *daemon, uint64_t id)
{
	struct lttctf_session_settings settings;

	for (unsigned int i = 0; i < LTTCTF_MAX_SESSIONS; i++) {
		lttctf_rules_get_session(daemon->control, i, &settings);
		if (settings.id == id)
			return daemon->saved->sessions[i].kind != SESSION_WATCH;
	}
	/* With the control file gone too, nothing says which sessions were over. */
	return daemon->control->header.generation == LTTCTF_FIRST_GENERATION;
}

static void find_unknown_sessions(struct process *process, void *context)
{
	struct daemon *daemon = context;
	struct buffer_file *file = &process->file;
	uint32_t count = buffer_file_open(file) ? 0 : buffer_file_ring_count(file);

	for (uint32_t i = 0; i < count; i++) {
		const struct lttctf_ring *ring = buffer_file_ring(file, i);
		const struct lttctf_session_settings settings = {
			.id = ring->session_id,
			.sub_buffer_size = ring->sub_buffer_size,
			.sub_buffer_count = ring->sub_buffer_count,
			.on_full = ring->on_full,
			.clock = ring->clock,
			.records_cpu = ring->records_cpu,
		};

		if (is_session_id(settings.id) && lttctf_session_is_valid(&settings) &&
		    !session_table_find(&daemon->collector->sessions, settings.id) &&
		    is_last_published(daemon, settings.id))
			recreate_session(daemon, &settings);
	}
	buffer_file_release(file);
}

/* Stops the session and drops its chunks, snapshots and commands. Takes ownership of `output`. */
static void reduce_for_recovery(struct session *session, char *output)
{
	struct session_options *options = &session->options;

	if (output) {
		free(session_options_set(options, "output", output));
		session->state->totals = (struct totals){ 0 };
		session->state->parts_finished = session->state->parts_removed = 0;
		session->totals_were_reset = true;
		free(output);
	}
	options->pipe = options->viewer = options->on_rotate = NULL;
	options->rotate_size = options->rotate_every_ns = options->keep_size = 0;
	options->flight = false;
	session->flight.requested = SNAPSHOT_NONE;
	session->kind = SESSION_NAMED;
	session->state->phase = PHASE_STOPPED;
	session->is_closed = false;
	unmatched_rules_update(&session->unmatched, &(struct rule_list){ 0 });
	session_begin_chunk(session);
}

static bool can_write_to(const char *directory)
{
	return directory && (mkdir(directory, S_IRWXU) == 0 || access(directory, W_OK | X_OK) == 0);
}

static void close_last_snapshot(struct daemon *daemon, struct session *session)
{
	char *error = session_open_store(session);

	if (!error) {
		finish_interrupted_part(daemon, session);
		store_close(&session->store);
	}
	free(error);
}

/* Takes ownership of `output`, which is NULL for the session's own. Returns NULL or a message. */
static char *open_for_recovery(struct daemon *daemon, struct session *session, char *output)
{
	char *error = load_key(daemon, session, output);

	if (error) {
		free(output);
		return error;
	}
	/* Do this first, since reduce_for_recovery() may change the directory. */
	if (session_is_snapshot_only(session) && session->options.output)
		close_last_snapshot(daemon, session);
	reduce_for_recovery(session, output);
	return open_store(daemon, session);
}

void resume_for_recovery(struct daemon *daemon, const char *output, bool redirects)
{
	struct collector *collector = daemon->collector;
	unsigned int count;

	load_sessions(daemon);
	daemon_discover(daemon);
	process_table_walk(&collector->processes, find_unknown_sessions, daemon);
	count = session_table_count(&collector->sessions);
	FOR_EACH_SESSION(session, &collector->sessions) {
		char *own = NULL;

		if (redirects || !can_write_to(session->options.output))
			own = count > 1 ? xformat("%s/%s", output, session->options.name) :
					  xstrdup(output);
		session->hold_cause = open_for_recovery(daemon, session, own);
	}
	lifecycle_publish(daemon);
}
