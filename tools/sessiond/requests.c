#include "tools/sessiond/requests.h"

#include <inttypes.h>
#include <string.h>

#include "tools/common/alloc.h"
#include "tools/common/units.h"

static void send_and_free(int client, const char *name, char *value)
{
	message_send(client, name, value);
	free(value);
}

static void send_notices(int client, const struct session *session)
{
	const struct tally *tally = &session->tally;

	for (size_t i = 0; i < MOST_NOTICES && tally->notices[i].text; i++)
		message_send(client, "notice", tally->notices[i].text);
	if (tally->notices_left_out)
		send_and_free(client, "notice",
			      xformat("%s more %s like those left out",
				      format_count(tally->notices_left_out).text,
				      plural(tally->notices_left_out, "message", "messages")));
	for (size_t i = 0; i < session->rule_count; i++) {
		const char *pattern = session->rules[i].unmatched_pattern;

		if (pattern)
			send_and_free(
				client, "notice",
				xformat("no event matched \"%s\"%s", pattern,
					strpbrk(pattern, ":*@") ?
						"" :
						"; names look like libc:malloc or app:request"));
	}
}

static void send_total(int client, const char *name, uint64_t total)
{
	send_and_free(client, name, xformat("%" PRIu64, total));
}

static char *finish(struct daemon *daemon, int client)
{
	struct session *session = daemon_finish_session(daemon);
	const struct tally *tally = &session->tally;
	char *error = NULL;

	send_notices(client, session);
	send_total(client, "processes", tally->processes);
	send_total(client, "events", tally->total.events);
	send_total(client, "lost", tally->total.lost);
	send_total(client, "overwritten", tally->total.overwritten);
	send_total(client, "bytes", tally->total.bytes);
	if (tally->storage_error)
		error = xformat("part of the trace could not be written: %s; make room, or choose "
				"another place with -o",
				strerror(tally->storage_error));
	session_free(session);
	return error;
}

static char *check_version(const char *version)
{
	if (strcmp(version, PACKAGE_VERSION) == 0)
		return NULL;
	return xformat("lttctf is version %s but lttctf-sessiond is version %s; install both again",
		       version, PACKAGE_VERSION);
}

static char *carry_out(struct daemon *daemon, int client, const struct message *request)
{
	if (message_is(request, "version"))
		return check_version(request->value);
	if (message_is(request, "finish"))
		return daemon->session ? finish(daemon, client) : xstrdup("no session is running");
	if (daemon->session)
		return xstrdup("the session is running already");
	if (message_is(request, "start"))
		return daemon_start_session(daemon);
	return session_options_set(&daemon->options, request->name, request->value);
}

bool requests_serve_one(struct daemon *daemon, int client)
{
	static struct message request;
	char *error;

	if (!message_receive(client, &request))
		return false;
	error = carry_out(daemon, client, &request);
	message_send(client, error ? "error" : "ok", error ? error : "");
	free(error);
	return true;
}
