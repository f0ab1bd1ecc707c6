#include "tools/ctl/list/overview.h"

#include "tools/common/units.h"
#include "tools/ctl/cli/status.h"
#include "tools/ctl/client/connection.h"
#include "tools/ctl/session/describe.h"
#include "tools/ctl/session/traceable-processes.h"
#include "tools/text/json.h"

static void add_text(struct buffer *out, const struct pairs *reply,
		     const struct traceable_processes *processes)
{
	if (pairs_find(reply, "session"))
		add_terminal_line(out, "  %-20s %-9s %15s %13s  %s", "SESSION", "STATE", "EVENTS",
				  "LOST", "OUTPUT");
	else
		add_terminal_line(out, "no sessions; `lttctf create NAME` makes one");
	FOR_EACH_PAIR(pair, reply) {
		struct pairs session = pairs_section(reply, pair);

		if (pair_is(pair, "session"))
			add_terminal_line(out, "%c %-20s %-9s %15s %13s  %s",
					  pairs_number(&session, "is-current") ? '*' : ' ',
					  pair->value, pairs_find(&session, "phase"),
					  format_count(pairs_number(&session, "events")).text,
					  format_count(pairs_number(&session, "lost")).text,
					  pairs_find(&session, "output")       ?:
						  pairs_find(&session, "pipe") ?:
										 "-");
	}
	buffer_add_byte(out, '\n');
	if (processes->count)
		add_terminal_line(out, "%8s  %-26s %s", "PID", "CAN GIVE", "PROGRAM");
	else
		add_terminal_line(
			out,
			"no process can be traced; link one with liblttctf, start it with `lttctf run`, or use `lttctf attach PID`");
	for (size_t i = 0; i < processes->count; i++)
		add_terminal_line(out, "%8d  %-26s %s", processes->items[i].pid,
				  processes->items[i].has_shim ? "tracepoints and libc calls" :
								 "tracepoints",
				  processes->items[i].title);
}

static void add_json(struct buffer *out, const struct pairs *reply,
		     const struct traceable_processes *processes)
{
	json_open_object(out, NULL);
	json_open_array(out, "sessions");
	FOR_EACH_PAIR(pair, reply) {
		struct pairs session = pairs_section(reply, pair);

		if (!pair_is(pair, "session"))
			continue;
		json_open_object(out, NULL);
		describe_as_json(out, &session);
		json_close_object(out);
	}
	json_close_array(out);
	json_open_array(out, "processes");
	for (size_t i = 0; i < processes->count; i++) {
		json_open_object(out, NULL);
		json_add_number(out, "pid", processes->items[i].pid);
		json_add_text(out, "name", processes->items[i].program);
		json_add_text(out, "title", processes->items[i].title);
		json_add_bool(out, "shim", processes->items[i].has_shim);
		json_close_object(out);
	}
	json_close_array(out);
	if (pairs_find(reply, "daemon"))
		json_add_number(out, "daemon_pid", pairs_number(reply, "daemon"));
	else
		json_add_null(out, "daemon_pid");
	describe_warnings_as_json(out, reply);
	json_close_object(out);
	buffer_add_byte(out, '\n');
}

int overview_show(bool wants_json)
{
	struct connection connection = CONNECTION(DAEMON_IF_SESSIONS);
	struct pairs reply = { 0 };
	int status = EXIT_FAILURE;

	if (connection_ask(&connection, request_for("list", NULL), &reply) ||
	    connection.found_no_daemon) {
		struct traceable_processes processes = traceable_processes_find();
		struct buffer out = { 0 };

		traceable_processes_warn(&processes, &reply);
		(wants_json ? add_json : add_text)(&out, &reply, &processes);
		status = print_and_free(&out);
		free(processes.items);
	}
	connection_close(&connection, false);
	pairs_free(&reply);
	return status;
}
