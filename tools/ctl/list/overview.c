#include "tools/ctl/list/overview.h"

#include "tools/common/units.h"
#include "tools/ctl/client/connection.h"
#include "tools/ctl/session/describe.h"
#include "tools/ctl/session/json-members.h"
#include "tools/ctl/session/traceable-processes.h"

static void add_text(struct buffer *out, const struct pairs *reply, const struct census *census)
{
	if (pairs_find(reply, "session"))
		describe_line(out, "  %-20s %-9s %15s %13s  %s", "SESSION", "STATE", "EVENTS",
			      "LOST", "OUTPUT");
	else
		describe_line(out, "no sessions; `lttctf create NAME` makes one");
	FOR_EACH_PAIR(pair, reply) {
		struct pairs session = pairs_section(reply, pair);

		if (pair_is(pair, "session"))
			describe_line(out, "%c %-20s %-9s %15s %13s  %s",
				      pairs_number(&session, "is-current") ? '*' : ' ', pair->value,
				      pairs_find(&session, "phase"),
				      format_count(pairs_number(&session, "events")).text,
				      format_count(pairs_number(&session, "lost")).text,
				      pairs_find(&session, "output")	   ?:
					      pairs_find(&session, "pipe") ?:
									     "-");
	}
	buffer_add_byte(out, '\n');
	if (census->count)
		describe_line(out, "%8s  %-26s %s", "PID", "CAN GIVE", "PROGRAM");
	else
		describe_line(
			out,
			"no process can be traced; link one with liblttctf, or start it with `lttctf run`");
	for (size_t i = 0; i < census->count; i++)
		describe_line(out, "%8d  %-26s %s", census->items[i].pid,
			      census->items[i].has_shim ? "tracepoints and libc calls" :
							  "tracepoints",
			      census->items[i].program);
}

static void add_json(struct buffer *out, const struct pairs *reply, const struct census *census)
{
	buffer_add_text(out, "{\"sessions\":[");
	FOR_EACH_PAIR(pair, reply) {
		struct pairs session = pairs_section(reply, pair);

		if (!pair_is(pair, "session"))
			continue;
		json_begin_item(out);
		buffer_add_byte(out, '{');
		describe_as_json(out, &session);
		buffer_add_byte(out, '}');
	}
	buffer_add_text(out, "],\"processes\":[");
	for (size_t i = 0; i < census->count; i++) {
		json_begin_item(out);
		buffer_add_byte(out, '{');
		json_add_number(out, "pid", census->items[i].pid);
		json_add_text(out, "name", census->items[i].program);
		json_add_bool(out, "shim", census->items[i].has_shim);
		buffer_add_byte(out, '}');
	}
	buffer_add_byte(out, ']');
	if (pairs_find(reply, "daemon"))
		json_add_number(out, "daemon_pid", pairs_number(reply, "daemon"));
	else
		json_add_text(out, "daemon_pid", NULL);
	describe_warnings_as_json(out, reply);
	buffer_add_text(out, "}\n");
}

int overview_show(bool wants_json)
{
	struct connection connection = CONNECTION(DAEMON_IF_SESSIONS);
	struct pairs reply = { 0 };
	int status = EXIT_FAILURE;

	if (connection_ask(&connection, request_for("list", NULL), &reply) ||
	    connection.found_no_daemon) {
		struct census census = census_take();
		struct buffer out = { 0 };

		census_warn(&census, &reply);
		(wants_json ? add_json : add_text)(&out, &reply, &census);
		status = describe_flush(&out);
		free(census.items);
	}
	connection_close(&connection, false);
	pairs_free(&reply);
	return status;
}
