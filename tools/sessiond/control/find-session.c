#include "tools/sessiond/control/find-session.h"

#include "tools/protocol/protocol.h"

static char *describe_not_found(const struct session_table *table, const char *name)
{
	struct nearest nearest = { 0 };
	struct buffer advice = { 0 };
	char *message;

	FOR_EACH_SESSION(session, table) {
		if (session->kind == SESSION_WATCH)
			continue;
		buffer_add_text(&advice, advice.size ? ", " : "give -s with one of these: ");
		buffer_add_text(&advice, session->options.name);
		if (name)
			nearest_consider(&nearest, name, session->options.name);
	}
	if (!advice.size)
		return xstrdup(NO_SESSION_MESSAGE);
	buffer_add_byte(&advice, '\0');
	message = nearest_message(&nearest,
				  name ? xformat("there is no session \"%.100s\"", name) :
					 xstrdup("there is no current session"),
				  advice.data);
	nearest_free(&nearest);
	free(advice.data);
	return message;
}

char *find_session(const struct daemon *daemon, const char *name, struct session **found)
{
	const struct session_table *table = &daemon->collector->sessions;

	FOR_EACH_SESSION(session, table) {
		if (name ? session->kind != SESSION_WATCH &&
				    strcmp(name, session->options.name) == 0 :
			   session->settings.id == daemon->saved->current_id) {
			*found = session;
			return NULL;
		}
	}
	return describe_not_found(table, name);
}
