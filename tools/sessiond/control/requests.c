#include "tools/sessiond/control/requests.h"

#include <fcntl.h>
#include <unistd.h>

#include "tools/protocol/protocol.h"
#include "tools/sessiond/collector/chunks.h"
#include "tools/sessiond/collector/flight.h"
#include "tools/sessiond/collector/scan.h"
#include "tools/sessiond/control/admit.h"
#include "tools/sessiond/control/destroy.h"
#include "tools/sessiond/control/detach.h"
#include "tools/sessiond/control/find-session.h"
#include "tools/sessiond/control/leak-scans.h"
#include "tools/sessiond/control/lifecycle.h"
#include "tools/sessiond/control/resume.h"
#include "tools/sessiond/control/status.h"
#include "tools/sessiond/session/parts.h"
#include "tools/sessiond/collector/probe-link.h"

/* Returns a view of the pairs that follow the pair `settings`. */
static struct pairs settings_of(const struct exchange *exchange)
{
	const struct pairs *request = &exchange->request;

	FOR_EACH_PAIR(pair, request) {
		if (pair_is(pair, "settings"))
			return (struct pairs){ (struct pair *)pair + 1,
					       .count =
						       request->items + request->count - pair - 1 };
	}
	return (struct pairs){ 0 };
}

static char *add_session(struct exchange *exchange, enum session_kind kind,
			 const struct session *watched, struct session **session)
{
	struct pairs settings = settings_of(exchange);
	char *error;

	*session = session_create(&settings, kind, &error);
	if (!*session)
		return error;
	(*session)->watched = watched;
	/* Otherwise a watcher would have the programs pay for every allocation. */
	if (watched && !(*session)->settings.sample_bytes)
		(*session)->settings.sample_bytes = watched->settings.sample_bytes;
	error = lifecycle_add(exchange->daemon, *session,
			      kind == SESSION_WATCH ? exchange->client : -1);
	if (error)
		session_free(*session);
	return error;
}

/* Returns the session that a killed daemon made for this same request, or NULL. */
static struct session *already_created(const struct exchange *exchange)
{
	const struct pairs *request = &exchange->request;
	const char *name = pairs_find(request, "name");
	struct session *session = NULL;

	if (name && pairs_find(request, "is-repeated"))
		free(find_session(exchange->daemon, name, &session));
	if (session && session->state->created_ns < pairs_number(request, "asked-ns"))
		return NULL;
	return session;
}

static char *create(struct exchange *exchange, struct session *session)
{
	struct daemon *daemon = exchange->daemon;
	enum session_kind kind = daemon->is_private ? SESSION_RECORDING : SESSION_NAMED;
	char *error = NULL;

	if (pairs_find(&exchange->request, "is-temporary"))
		kind = SESSION_TEMPORARY;
	session = already_created(exchange);
	if (!session)
		error = add_session(exchange, kind, NULL, &session);
	if (error)
		return error;
	if (kind != SESSION_TEMPORARY)
		daemon->saved->current_id = session->settings.id;
	if (kind != SESSION_NAMED) {
		exchange->owned_id = session->settings.id;
		lifecycle_start(daemon, session, 0);
	}
	status_add_session(daemon, session, &exchange->reply);
	return NULL;
}

/* The command that made a temporary session sends this to the daemon that has resumed it. */
static char *claim(struct exchange *exchange, struct session *session)
{
	exchange->owned_id = session->settings.id;
	return NULL;
}

static char *watch(struct exchange *exchange, struct session *session)
{
	const char *name = pairs_find(&exchange->request, "session");
	struct session *watched = NULL;
	struct buffer reply = { 0 };
	char *error = name ? find_session(exchange->daemon, name, &watched) : NULL;

	if (!name && !pairs_find(&exchange->request, "alone")) {
		free(find_session(exchange->daemon, NULL, &watched));
		watched = watched && watched->options.rules.count ? watched : NULL;
	}
	error = error ?: add_session(exchange, SESSION_WATCH, watched, &session);
	if (error)
		return error;
	if (watched)
		status_add_session(exchange->daemon, watched, &exchange->reply);
	message_encode(&exchange->reply, &reply);
	send_queue_add(&session->sender.queue, reply, 0);
	lifecycle_start(exchange->daemon, session, 0);
	exchange->watch_id = session->settings.id;
	return NULL;
}

static char *describe(struct exchange *exchange, struct session *session)
{
	status_add_session(exchange->daemon, session, &exchange->reply);
	return NULL;
}

static char *settings(struct exchange *exchange, struct session *session)
{
	session_options_describe(&session->options, &exchange->reply);
	return NULL;
}

static char *change(struct exchange *exchange, struct session *session)
{
	struct pairs changes = settings_of(exchange);

	return lifecycle_change(exchange->daemon, session, &changes) ?: describe(exchange, session);
}

/* The change saves it for the next daemon. */
static char *omit(struct exchange *exchange, struct session *session)
{
	return session_options_set(&session->options, "omission", pairs_find(&exchange->request, "text") ?: "") ?:
		       change(exchange, session);
}

static char *start(struct exchange *exchange, struct session *session)
{
	lifecycle_start(exchange->daemon, session, pairs_number(&exchange->request, "for-ns"));
	return describe(exchange, session);
}

static char *stop(struct exchange *exchange, struct session *session)
{
	if (lifecycle_stop(exchange->daemon, session)) {
		status_add_notices(exchange->daemon->collector, session, &exchange->reply);
		session->wait_began_ns = 0;
		if (session->hold_cause)
			return resume_describe_hold(exchange->daemon, session);
		return describe(exchange, session);
	}
	if (!lifecycle_pipe_timed_out(session)) {
		lifecycle_ask_again(session, &exchange->reply);
		return NULL;
	}
	session->wait_began_ns = 0;
	return xstrdup("tracing is off, but the --pipe command has stopped reading; run `lttctf "
		       "stop` again to wait on, or `lttctf destroy` to give the rest up");
}

static char *destroy(struct exchange *exchange, struct session *session)
{
	if (session->hold_cause)
		return resume_describe_hold(exchange->daemon, session);
	if (destroy_session(exchange->daemon, session, &exchange->reply))
		exchange->owned_id = 0;
	if (session_table_count(&exchange->daemon->collector->sessions))
		pairs_add(&exchange->reply, "daemon-stays", "yes");
	return NULL;
}

static char *observe(struct exchange *exchange, struct session *session)
{
	return probe_link_observe(exchange->daemon->collector, session, &exchange->request,
				  &exchange->reply);
}

static char *list_images(struct exchange *exchange, struct session *session)
{
	leak_scans_list(exchange->daemon->collector, session,
			(int32_t)pairs_number(&exchange->request, "pid"), &exchange->reply);
	return NULL;
}

static char *store_scan(struct exchange *exchange, struct session *session)
{
	leak_scans_store(exchange->daemon->collector, session, &exchange->request);
	return NULL;
}

static char *status(struct exchange *exchange, struct session *session)
{
	struct collector *collector = exchange->daemon->collector;

	process_table_refresh(&collector->processes);
	scan_collect(collector, DRAIN_ALL, true);
	status_add_notices(collector, session, &exchange->reply);
	if (session->hold_cause)
		pairs_adopt(&exchange->reply, "notice",
			    resume_describe_hold(exchange->daemon, session));
	pairs_add_number(&exchange->reply, "daemon", getpid());
	describe(exchange, session);
	status_add_processes(collector, session, &exchange->reply);
	return NULL;
}

static char *list(struct exchange *exchange, struct session *none)
{
	(void)none;
	pairs_add_number(&exchange->reply, "daemon", getpid());
	FOR_EACH_SESSION(session, &exchange->daemon->collector->sessions)
		describe(exchange, session);
	return NULL;
}

static char *clear(struct exchange *exchange, struct session *session)
{
	if (session->options.pipe && !session->options.flight)
		return xstrdup(
			"what --pipe has sent cannot be taken back; remove it where it was received");
	chunk_clear(exchange->daemon->collector, session);
	return describe(exchange, session);
}

static char *rotate(struct exchange *exchange, struct session *session)
{
	struct collector *collector = exchange->daemon->collector;
	char *chunk;

	if (session->options.flight)
		return xstrdup("a flight recorder has no chunks; use `lttctf snapshot`");
	if (session->options.pipe)
		return xstrdup(
			"a session with --pipe has no chunks here; make one with -o and --on-rotate");
	scan_flush(collector, session, DRAIN_ALL_FORCED);
	if (chunk_rotate(collector, session) &&
	    (chunk = part_find(session, session->state->parts_finished)))
		pairs_adopt(&exchange->reply, "chunk", chunk);
	if (session->chunk_error)
		return xformat("the chunk could not be made in %s: %s; put that right and run "
			       "`lttctf rotate` again",
			       session->store.path, strerror(session->chunk_error));
	return describe(exchange, session);
}

static char *snapshot(struct exchange *exchange, struct session *session)
{
	const char *output = pairs_find(&exchange->request, "output");

	if (!session->options.flight)
		return xformat(
			"session \"%s\" is no flight recorder, and writes its events as they "
			"come; use `lttctf rotate`, or create a session with --flight",
			session->options.name);
	/* The directory was empty at first, so any traces in it are from the killed daemon. */
	if (output && pairs_find(&exchange->request, "is-repeated"))
		parts_remove_traces(AT_FDCWD, output);
	return flight_snapshot(exchange->daemon->collector, session, output, NULL,
			       &exchange->reply);
}

static char *admit(struct exchange *exchange, struct session *none)
{
	(void)none;
	return admit_process(exchange->daemon, &exchange->request, &exchange->reply);
}

static char *detach(struct exchange *exchange, struct session *none)
{
	(void)none;
	detach_processes(exchange->daemon, &exchange->request, &exchange->reply);
	return NULL;
}

static void add_pending_notices(struct exchange *exchange)
{
	pairs_add_all(&exchange->reply, &exchange->daemon->pending_notices);
	pairs_free(&exchange->daemon->pending_notices);
}

static char *resume(struct exchange *exchange, struct session *none)
{
	(void)none;
	if (exchange->daemon->is_discovering)
		return xstrdup("the daemon has its sessions already");
	resume_sessions(exchange->daemon);
	exchange->owned_id = exchange->daemon->saved->current_id;
	add_pending_notices(exchange);
	return NULL;
}

/* A recovery is a single request, so that it can be repeated if this daemon is killed. */
static char *shut_down(struct exchange *exchange, struct session *none)
{
	const char *output = pairs_find(&exchange->request, "recover-to");

	(void)none;
	if (output && !exchange->daemon->is_discovering) {
		resume_for_recovery(exchange->daemon, output,
				    pairs_find(&exchange->request, "redirect"));
		add_pending_notices(exchange);
	}
	exchange->daemon->is_ending = destroy_all_sessions(exchange->daemon, &exchange->reply);
	return NULL;
}

static const struct handler {
	const char *name;
	char *(*answer)(struct exchange *exchange, struct session *session);
	enum { FOR_DAEMON, FOR_SESSION, FOR_OPEN_SESSION } target;
} handlers[] = {
	{ "create", create, FOR_DAEMON },
	{ "watch", watch, FOR_DAEMON },
	{ "list", list, FOR_DAEMON },
	{ "shutdown", shut_down, FOR_DAEMON },
	{ "resume", resume, FOR_DAEMON },
	{ "settings", settings, FOR_SESSION },
	{ "status", status, FOR_SESSION },
	{ "destroy", destroy, FOR_SESSION },
	{ "change", change, FOR_OPEN_SESSION },
	{ "omit", omit, FOR_OPEN_SESSION },
	{ "start", start, FOR_OPEN_SESSION },
	{ "stop", stop, FOR_OPEN_SESSION },
	{ "clear", clear, FOR_OPEN_SESSION },
	{ "observe", observe, FOR_OPEN_SESSION },
	{ "rotate", rotate, FOR_OPEN_SESSION },
	{ "snapshot", snapshot, FOR_OPEN_SESSION },
	{ "claim", claim, FOR_SESSION },
	{ "admit", admit, FOR_DAEMON },
	{ "detach", detach, FOR_DAEMON },
	{ "list-images", list_images, FOR_OPEN_SESSION },
	{ "store-scan", store_scan, FOR_OPEN_SESSION },
};

static char *run_handler(struct exchange *exchange, const struct handler *handler)
{
	struct session *session = NULL;
	char *error = NULL;

	if (handler->target != FOR_DAEMON)
		error = find_session(exchange->daemon, pairs_find(&exchange->request, "session"),
				     &session);
	if (!error && handler->target == FOR_OPEN_SESSION && session->is_closed)
		error = xformat(
			"session \"%s\" is being destroyed; `lttctf destroy %s` waits for that",
			session->options.name, session->options.name);
	/* Tracing can always be turned off. */
	if (!error && handler->target == FOR_OPEN_SESSION && session->hold_cause &&
	    handler->answer != stop)
		error = resume_describe_hold(exchange->daemon, session);
	if (handler->answer == status || handler->answer == clear || handler->answer == rotate ||
	    handler->answer == snapshot)
		probe_link_flush(exchange->daemon->collector);
	error = error ?: handler->answer(exchange, session);
	probe_link_take_notices(exchange->daemon->collector, &exchange->reply);
	/* Another session may be the current one by the time that the client asks again. */
	if (session && pairs_find(&exchange->reply, "again"))
		pairs_add(&exchange->reply, "about", session->options.name);
	return error;
}

static char *dispatch(struct exchange *exchange)
{
	const char *version = pairs_find(&exchange->request, "version") ?: "unknown";
	const char *name = pairs_find(&exchange->request, "do") ?: "";

	if (strcmp(version, PACKAGE_VERSION) != 0 && strcmp(name, "shutdown") != 0)
		return xformat("lttctf is version %.20s but its daemon is version %s; %s", version,
			       PACKAGE_VERSION,
			       exchange->daemon->is_private ?
				       "install both again" :
				       "`lttctf shutdown` ends the old one and its sessions");
	/* Once the last session is over, the command that owns the daemon waits for its end. */
	if (exchange->is_visitor && !exchange->owned_id &&
	    (!pairs_find(&exchange->request, "is-temporary") ||
	     !session_table_count(&exchange->daemon->collector->sessions)))
		return xformat(
			"%s belongs to a recording, and only `record -p` and `report -p` can "
			"share it while that lasts",
			exchange->daemon->rundir_path);
	for (size_t i = 0; i < ARRAY_SIZE(handlers); i++) {
		if (strcmp(name, handlers[i].name) == 0)
			return run_handler(exchange, &handlers[i]);
	}
	return xformat("the daemon knows no request \"%.40s\"", name);
}

void request_answer(void *context)
{
	struct exchange *exchange = context;
	char *error;

	pairs_add_number(&exchange->reply, "asked-ns",
			 pairs_number(&exchange->request, "asked-ns"));
	resume_held_sessions(exchange->daemon);
	add_pending_notices(exchange);
	error = dispatch(exchange);
	if (error)
		pairs_adopt(&exchange->reply, "refusal", error);
}
