#include "tools/sessiond/control/requests.h"

#include <fcntl.h>
#include <unistd.h>

#include "tools/common/units.h"
#include "tools/protocol/protocol.h"
#include "tools/sessiond/collector/chunks.h"
#include "tools/sessiond/collector/flight.h"
#include "tools/sessiond/collector/scan.h"
#include "tools/sessiond/control/destroy.h"
#include "tools/sessiond/control/find-session.h"
#include "tools/sessiond/control/lifecycle.h"
#include "tools/sessiond/control/resume.h"
#include "tools/sessiond/control/status.h"
#include "tools/sessiond/session/parts.h"

/* What follows the pair `settings`. */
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
			 const struct session *leader, struct session **session)
{
	struct pairs settings = settings_of(exchange);
	char *error;

	*session = session_create(&settings, kind, &error);
	if (!*session)
		return error;
	(*session)->leader = leader;
	error = lifecycle_add(exchange->daemon, *session,
			      kind == SESSION_WATCH ? exchange->client : -1);
	if (error)
		session_free(*session);
	return error;
}

/* The session that a killed daemon made for this very request, or NULL. */
static struct session *made_already(const struct exchange *exchange)
{
	const struct pairs *request = &exchange->request;
	const char *name = pairs_find(request, "name");
	struct session *session = NULL;

	if (name && pairs_find(request, "is-repeated"))
		free(lookup_session(exchange->daemon, name, &session));
	if (session && session->state->created_ns < pairs_number(request, "asked-ns"))
		return NULL;
	return session;
}

static char *create(struct exchange *exchange, struct session *session)
{
	struct daemon *daemon = exchange->daemon;
	char *error = NULL;

	session = made_already(exchange);
	if (!session)
		error = add_session(exchange,
				    daemon->is_private ? SESSION_RECORDING : SESSION_NAMED, NULL,
				    &session);
	if (error)
		return error;
	daemon->ledger->current_id = session->settings.id;
	if (daemon->is_private)
		lifecycle_start(daemon, session, 0);
	status_add_summary(daemon, session, &exchange->reply);
	return NULL;
}

static char *watch(struct exchange *exchange, struct session *session)
{
	const char *name = pairs_find(&exchange->request, "session");
	struct session *leader = NULL;
	struct buffer reply = { 0 };
	char *error = name ? lookup_session(exchange->daemon, name, &leader) : NULL;

	if (!name && !pairs_find(&exchange->request, "alone")) {
		free(lookup_session(exchange->daemon, NULL, &leader));
		leader = leader && leader->options.rules.count ? leader : NULL;
	}
	error = error ?: add_session(exchange, SESSION_WATCH, leader, &session);
	if (error)
		return error;
	if (leader)
		status_add_summary(exchange->daemon, leader, &exchange->reply);
	message_encode(&exchange->reply, &reply);
	outbox_add(&session->link.outbox, reply, 0);
	lifecycle_start(exchange->daemon, session, 0);
	exchange->watch_id = session->settings.id;
	return NULL;
}

static char *describe(struct exchange *exchange, struct session *session)
{
	status_add_summary(exchange->daemon, session, &exchange->reply);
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

static char *start(struct exchange *exchange, struct session *session)
{
	lifecycle_start(exchange->daemon, session, pairs_number(&exchange->request, "for-ns"));
	return describe(exchange, session);
}

static char *stop(struct exchange *exchange, struct session *session)
{
	if (lifecycle_stop(exchange->daemon, session)) {
		status_add_notices(exchange->daemon->collector, session, &exchange->reply);
		session->awaited_since_ns = 0;
		return describe(exchange, session);
	}
	if (!lifecycle_is_stuck(session)) {
		pairs_add(&exchange->reply, "again", "the --pipe command");
		return NULL;
	}
	session->awaited_since_ns = 0;
	return xstrdup("tracing is off, but the --pipe command has stopped reading; run `lttctf "
		       "stop` again to wait on, or `lttctf destroy` to give the rest up");
}

static char *destroy(struct exchange *exchange, struct session *session)
{
	closing_destroy(exchange->daemon, session, &exchange->reply);
	return NULL;
}

static char *status(struct exchange *exchange, struct session *session)
{
	struct collector *collector = exchange->daemon->collector;

	fleet_scan(&collector->fleet);
	round_collect(collector, DRAIN_ALL, true);
	status_add_notices(collector, session, &exchange->reply);
	pairs_add_number(&exchange->reply, "daemon", getpid());
	describe(exchange, session);
	status_add_processes(collector, session, &exchange->reply);
	return NULL;
}

static char *list(struct exchange *exchange, struct session *none)
{
	(void)none;
	pairs_add_number(&exchange->reply, "daemon", getpid());
	FOR_EACH_SESSION(session, &exchange->daemon->collector->table)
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
	round_flush(collector, session, DRAIN_ALL_REGARDLESS);
	if (chunk_rotate(collector, session) &&
	    (chunk = part_find(session, session->state->parts_finished)))
		pairs_give(&exchange->reply, "chunk", chunk);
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
	/* It was empty when the request was first made. */
	if (output && pairs_find(&exchange->request, "is-repeated"))
		parts_remove_traces(AT_FDCWD, output);
	return flight_snapshot(exchange->daemon->collector, session, output, NULL,
			       &exchange->reply);
}

static char *resume(struct exchange *exchange, struct session *none)
{
	(void)none;
	if (exchange->daemon->is_discovering)
		return xstrdup("the daemon has its sessions already");
	resume_sessions(exchange->daemon);
	return NULL;
}

static void pass_on_news(struct exchange *exchange)
{
	pairs_add_all(&exchange->reply, &exchange->daemon->news);
	pairs_free(&exchange->daemon->news);
}

/* A recovery is one request, so that it can be put to another daemon if this one is killed. */
static char *shut_down(struct exchange *exchange, struct session *none)
{
	const char *output = pairs_find(&exchange->request, "recover-to");

	(void)none;
	if (output && !exchange->daemon->is_discovering) {
		resume_for_recovery(exchange->daemon, output,
				    pairs_find(&exchange->request, "redirect"));
		pass_on_news(exchange);
	}
	exchange->daemon->is_ending = closing_destroy_all(exchange->daemon, &exchange->reply);
	return NULL;
}

static const struct verb {
	const char *name;
	char *(*answer)(struct exchange *exchange, struct session *session);
	enum { OF_DAEMON, OF_SESSION, OF_OPEN_SESSION } object;
} verbs[] = {
	{ "create", create, OF_DAEMON },       { "watch", watch, OF_DAEMON },
	{ "list", list, OF_DAEMON },	       { "shutdown", shut_down, OF_DAEMON },
	{ "resume", resume, OF_DAEMON },       { "settings", settings, OF_SESSION },
	{ "status", status, OF_SESSION },      { "destroy", destroy, OF_SESSION },
	{ "change", change, OF_OPEN_SESSION }, { "start", start, OF_OPEN_SESSION },
	{ "stop", stop, OF_OPEN_SESSION },     { "clear", clear, OF_OPEN_SESSION },
	{ "rotate", rotate, OF_OPEN_SESSION }, { "snapshot", snapshot, OF_OPEN_SESSION },
};

static char *carry_out(struct exchange *exchange, const struct verb *verb)
{
	struct session *session = NULL;
	char *error = NULL;

	if (verb->object != OF_DAEMON)
		error = lookup_session(exchange->daemon, pairs_find(&exchange->request, "session"),
				       &session);
	if (!error && verb->object == OF_OPEN_SESSION && session->is_closed)
		error = xformat(
			"session \"%s\" is being destroyed; `lttctf destroy %s` waits for that",
			session->options.name, session->options.name);
	error = error ?: verb->answer(exchange, session);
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
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++) {
		if (strcmp(name, verbs[i].name) == 0)
			return carry_out(exchange, &verbs[i]);
	}
	return xformat("the daemon knows no request \"%.40s\"", name);
}

void request_answer(void *context)
{
	struct exchange *exchange = context;
	char *error;

	pairs_add_number(&exchange->reply, "asked-ns",
			 pairs_number(&exchange->request, "asked-ns"));
	pass_on_news(exchange);
	error = dispatch(exchange);
	if (error)
		pairs_give(&exchange->reply, "refusal", error);
}
